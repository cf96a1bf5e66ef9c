// Finding GPUs, on machines that exist only as a topology in XML and a few files.

#include <boost/test/unit_test.hpp>
#include <cstdlib>

#include "protocol/records/text.hpp"
#include "runtime/host/machine.hpp"
#include "runtime/host/machine_gpus.hpp"
#include "tests/support/scratch.hpp"

namespace troupe::test {
namespace {

struct MadeUpMachine {
  ~MadeUpMachine() {
    ::unsetenv("HWLOC_XMLFILE");
    ::unsetenv("HWLOC_THISSYSTEM");
  }

  /// `ids` is "VENDOR:DEVICE".
  void plug(const std::string& bus, const std::string& kind, const std::string& ids,
            const std::string& name = "") {
    devices += R"(<object type="PCIDev" pci_busid="0000:)" + bus + R"(:00.0" pci_type=")" + kind +
               " [" + ids + R"(] [0000:0000] a1">)" +
               (name.empty() ? "" : R"(<info name="PCIDevice" value=")" + name + R"("/>)") +
               "</object>\n";
    const std::string sets =
        R"( os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1")";
    const auto file = root.write(
        "topology.xml",
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n"
        "<object type=\"Machine\"" +
            sets + " allowed_cpuset=\"0x1\" allowed_nodeset=\"0x1\">\n" +
            "<object type=\"NUMANode\"" + sets + " local_memory=\"1024\"/>\n" +
            "<object type=\"PU\"" + sets + "/>\n" + devices + "</object>\n</topology>\n");
    ::setenv("HWLOC_XMLFILE", file.c_str(), 1);
  }

  void add_driver_file(const std::filesystem::path& path, const std::string& text) const {
    std::filesystem::create_directories(root.path() / path.parent_path());
    root.write(path.string(), text);
    ::setenv("HWLOC_THISSYSTEM", "1", 1);
  }

  Scratch root;
  std::string devices;
};

BOOST_FIXTURE_TEST_SUITE(gpus, MadeUpMachine)

BOOST_AUTO_TEST_CASE(only_compute_devices_count_and_in_the_order_of_the_bus) {
  plug("af", "0302", "10de:1db1", "GV100GL [Tesla V100 SXM2 16GB]");
  plug("03", "0300", "1a03:2000", "ASPEED Graphics Family");
  plug("04", "0300", "1002:515e", "ES1000");
  plug("3b", "0302", "10de:20b0", "GA100 [A100 SXM4 40GB]");
  plug("3c", "0680", "10de:1af1", "GA100 [A100 NVSwitch]");
  plug("3d", "0403", "10de:1aef", "GA102 High Definition Audio Controller");
  plug("5e", "0300", "10de:2684");
  const auto facts = measure_machine();
  BOOST_TEST(facts.capacity.count_of(gpu) == 3);
  BOOST_TEST(join(facts.gpu_types, ",") == "a100,,v100");
  BOOST_TEST(facts.warnings.empty());

  const auto declared = measure_machine(config::GpuList{5});
  BOOST_TEST((declared.capacity.count_of(gpu) == 5 && declared.gpu_types.empty()));
}

BOOST_AUTO_TEST_CASE(the_driver_names_a_gpu_and_one_without_a_driver_is_not_offered) {
  plug("01", "0302", "10de:2330");
  plug("02", "0302", "10de:2330");
  plug("03", "0300", "1002:164e");
  add_driver_file("proc/driver/nvidia/gpus/0000:02:00.0/information",
                  "Model: \t\t NVIDIA H100 80GB HBM3\nIRQ:   \t\t 16\n");
  add_driver_file("sys/bus/pci/drivers/amdgpu/0000:03:00.0/vendor", "0x1002\n");
  const auto found = find_gpus(root.path());
  BOOST_TEST(join(found.usable.types, ",") == "h100");
  BOOST_TEST_REQUIRE(found.warnings.size() == 2U);
  BOOST_TEST(found.warnings[0].starts_with("it does not offer 1 GPU without the nvidia"));
  BOOST_TEST(found.warnings[1].starts_with("it does not offer 1 GPU of AMD's"));
}

BOOST_AUTO_TEST_CASE(amd_has_accelerators_of_two_classes) {
  plug("01", "0380", "1002:740f", "Aldebaran/MI200 [Instinct MI210]");
  plug("02", "1200", "1002:74a1");
  add_driver_file("sys/bus/pci/drivers/amdgpu/0000:01:00.0/product_name", "\n");
  add_driver_file("sys/bus/pci/drivers/amdgpu/0000:02:00.0/product_name", "AMD Instinct MI300X\n");
  BOOST_TEST(join(find_gpus(root.path()).usable.types, ",") == "mi210,mi300x");
}

BOOST_AUTO_TEST_CASE(a_machine_without_any_says_nothing) {
  const auto found = find_gpus(root.path());
  BOOST_TEST((found.usable.count == 0 && found.warnings.empty()));
}

BOOST_AUTO_TEST_CASE(a_type_is_the_model_number) {
  BOOST_TEST(gpu_type_of("NVIDIA A100-SXM4-40GB") == "a100");
  BOOST_TEST(gpu_type_of("Tesla T4") == "t4");
  BOOST_TEST(gpu_type_of("NVIDIA RTX A6000") == "a6000");
  BOOST_TEST(gpu_type_of("TU102 [GeForce RTX 2080 Ti Rev. A]") == "rtx2080ti");
  BOOST_TEST(gpu_type_of("Navi 31 [Radeon RX 7900 XT/7900 XTX]") == "rx7900xt");
  BOOST_TEST(gpu_type_of("NVIDIA TITAN V") == "");
  BOOST_TEST(gpu_type_of("x1,y:\x1b") == "");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::test
