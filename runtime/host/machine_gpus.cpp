#include "runtime/host/machine_gpus.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "config/scan.hpp"
#include "protocol/records/text.hpp"
#include "runtime/host/machine_topology.hpp"
#include "runtime/shepherd/system/descriptors.hpp"

namespace troupe {
namespace {

namespace fs = std::filesystem;

constexpr unsigned nvidia = 0x10de;
constexpr unsigned amd = 0x1002;

struct PciGpu {
  std::string address;  ///< Like "0000:3b:00.0".
  unsigned vendor = 0;
  std::string name;  ///< hwloc knows it only through a plug-in.
};

/// hwloc reads the registers of every device, which is slow, and wakes those that sleep.
bool is_worth_a_search(const fs::path& root) {
  if (std::getenv("HWLOC_XMLFILE") != nullptr) return true;
  std::error_code no_bus;
  for (const auto& device : fs::directory_iterator{root / "sys/bus/pci/devices", no_bus}) {
    const auto text = shepherd::read_or_empty(device.path() / "vendor");
    const auto vendor = std::strtoul(text.c_str(), nullptr, 16);
    if (vendor == nvidia || vendor == amd) return true;
  }
  return false;
}

bool is_gpu(const hwloc_obj_attr_u::hwloc_pcidev_attr_s& device) {
  constexpr unsigned display = 0x03;
  constexpr unsigned accelerator = 0x12;
  // Rage XL, Radeon 7000 and ES1000 drive servers' consoles. Newer such chips are of other makers.
  constexpr std::array<unsigned, 3> consoles{0x4752, 0x5159, 0x515e};
  const unsigned kind = device.class_id >> 8U;
  if (device.vendor_id == nvidia) return kind == display;
  return device.vendor_id == amd && (kind == display || kind == accelerator) &&
         std::ranges::count(consoles, device.device_id) == 0;
}

std::vector<PciGpu> gpus_on_bus(hwloc_topology_t topology) {
  std::vector<PciGpu> gpus;
  for (hwloc_obj_t at = nullptr; (at = hwloc_get_next_pcidev(topology, at)) != nullptr;) {
    const auto& device = at->attr->pcidev;
    if (!is_gpu(device)) continue;
    std::array<char, 32> address{};
    std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.%x", unsigned{device.domain},
                  unsigned{device.bus}, unsigned{device.dev}, unsigned{device.func});
    const char* name = hwloc_obj_get_info_by_name(at, "PCIDevice");
    gpus.push_back({address.data(), device.vendor_id, name != nullptr ? name : ""});
  }
  // hwloc lists them by the processors that they are near.
  std::ranges::sort(gpus, {}, &PciGpu::address);
  return gpus;
}

/// Nothing unless its maker's driver has the device; empty if that gives no name.
std::optional<std::string> name_from_driver(const PciGpu& card, const fs::path& root) {
  const auto folder =
      root / (card.vendor == nvidia ? "proc/driver/nvidia/gpus" : "sys/bus/pci/drivers/amdgpu") /
      card.address;
  if (std::error_code unreadable; !fs::exists(folder, unreadable)) return std::nullopt;
  if (card.vendor == amd) return shepherd::read_or_empty(folder / "product_name");
  const auto information = shepherd::read_or_empty(folder / "information");
  for (auto line : config::split(information, "\n")) {
    if (config::skip(line, "Model:")) return std::string{line};
  }
  return "";
}

/// Removes the `unwanted` ones, with a warning that gives the `reason`.
template <class Predicate>
void leave_out(std::vector<PciGpu>& gpus, Predicate unwanted, const std::string& reason,
               FoundGpus& found) {
  if (const auto count = std::erase_if(gpus, unwanted); count > 0) {
    found.warnings.push_back("it does not offer " + counted(count, "GPU") + ' ' + reason);
  }
}

}  // namespace

std::string gpu_type_of(std::string_view device_name) {
  // The PCI database puts the chip first: "GA100 [A100 SXM4 40GB]".
  const auto product = config::cut(config::cut(device_name, '[').second, ']').first;
  const auto name = config::lower(product.empty() ? device_name : product);
  const auto words = config::split(name, " \t\n-/()");
  const auto model = std::ranges::find_if(
      words, [](std::string_view word) { return std::ranges::any_of(word, config::is_digit); });
  if (model == words.end()) return "";
  std::string type{*model};
  // A bare number needs its series: "RTX 4090".
  if (config::is_number(type) && model != words.begin()) type.insert(0, model[-1]);
  constexpr std::array<std::string_view, 5> editions{"ti", "super", "xt", "xtx", "ada"};
  for (auto word = model + 1; word != words.end() && std::ranges::count(editions, *word) > 0;) {
    type += *word++;
  }
  return config::is_gpu_type(type) ? type : "";
}

FoundGpus find_gpus(const fs::path& root) {
  if (!is_worth_a_search(root)) return {};
  const auto topology = load_topology(HWLOC_TYPE_FILTER_KEEP_ALL);
  if (!topology) return {.warnings = {"hwloc could not look for GPUs; declare them with --gpus"}};
  FoundGpus found;
  auto gpus = gpus_on_bus(topology.get());
  // A topology from a file may be another machine's, whose drivers cannot be asked.
  const bool is_here = hwloc_topology_is_thissystem(topology.get()) != 0;
  leave_out(
      gpus, [&](const PciGpu& card) { return is_here && !name_from_driver(card, root); },
      "without the nvidia or amdgpu driver; load that and restart the daemon, or give --gpus",
      found);
  const bool has_nvidia = std::ranges::count(gpus, nvidia, &PciGpu::vendor) > 0;
  leave_out(
      gpus, [&](const PciGpu& card) { return has_nvidia && card.vendor != nvidia; },
      "of AMD's, as indices can count only one maker's", found);
  for (const auto& card : gpus) {
    const auto type = is_here ? gpu_type_of(name_from_driver(card, root).value_or("")) : "";
    found.usable.add(type.empty() ? gpu_type_of(card.name) : type, 1);
  }
  return found;
}

}  // namespace troupe
