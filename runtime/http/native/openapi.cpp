#include <nlohmann/json.hpp>

#include "protocol/records/version.hpp"
#include "runtime/http/native/operation.hpp"

namespace troupe::http {
namespace {

using Json = nlohmann::json;

Json typed(const char* type) { return {{"type", type}}; }
Json list_of(const Json& items) { return {{"type", "array"}, {"items", items}}; }
Json map_of(const Json& values) { return {{"type", "object"}, {"additionalProperties", values}}; }
Json any_of(const Json& schemas) { return {{"anyOf", schemas}}; }

Json object_of(const Json& properties, const Json& required) {
  return {{"type", "object"}, {"properties", properties}, {"required", required}};
}

Json schema_of(const Shape& shape, Json& records);

Json reference_to(const Shape& record, Json& records) {
  const std::string name{record.name};
  auto properties = Json::object();
  for (size_t i = 0; i < record.names.size(); ++i) {
    properties[std::string{record.names[i]}] = schema_of(record.parts[i], records);
  }
  const auto schema = object_of(properties, record.names);
  if (*records.emplace(name, schema).first != schema) {
    throw std::logic_error{"two records of the API are named " + name};
  }
  return {{"$ref", "#/components/schemas/" + name}};
}

Json schema_unless_null(const Shape& shape, Json& records) {
  if (shape.kind == Shape::Kind::record) return reference_to(shape, records);
  auto parts = Json::array();
  for (const auto& part : shape.parts) parts.push_back(schema_of(part, records));
  switch (shape.kind) {
    case Shape::Kind::boolean: return typed("boolean");
    case Shape::Kind::integer: return {{"type", "integer"}, {"format", "int64"}};
    case Shape::Kind::real: return typed("number");
    case Shape::Kind::instant: return {{"type", "string"}, {"format", "date-time"}};
    case Shape::Kind::seconds: return {{"type", "number"}, {"description", "seconds"}};
    case Shape::Kind::list: return list_of(parts.front());
    case Shape::Kind::map: return map_of(parts.front());
    case Shape::Kind::one_of: return any_of(parts);
    default:
      return shape.names.empty() ? typed("string")
                                 : Json{{"type", "string"}, {"enum", shape.names}};
  }
}

/// Adds the records that it refers to.
Json schema_of(const Shape& shape, Json& records) {
  const auto schema = schema_unless_null(shape, records);
  return shape.may_be_null ? any_of(Json::array({schema, typed("null")})) : schema;
}

Json schema_of(const Parameter& parameter, bool is_in_body) {
  auto word =
      is_in_body ? any_of(Json::array({typed("string"), typed("number")})) : typed("string");
  switch (parameter.takes) {
    case Parameter::Takes::flag: return typed("boolean");
    case Parameter::Takes::count: return {{"type", "integer"}, {"minimum", 0}};
    case Parameter::Takes::script: return typed("string");
    case Parameter::Takes::list: return list_of(typed("string"));
    case Parameter::Takes::variables: return map_of(typed("string"));
    default: return word;
  }
}

Json content_of(const std::string& type, const Json& schema) {
  return {{type, {{"schema", schema}}}};
}

Json parameters_of(const Operation& operation) {
  auto all = Json::array();
  const auto add = [&](const Parameter& parameter, const char* place) {
    all.push_back({{"name", parameter.name},
                   {"in", place},
                   {"description", parameter.help},
                   {"required", parameter.is_required},
                   {"schema", schema_of(parameter, false)}});
  };
  const auto& path = operation.path;
  for (auto at = path.find('{'); at != path.npos; at = path.find('{', at + 1)) {
    add({.name = path.substr(at + 1, path.find('}', at) - at - 1), .is_required = true}, "path");
  }
  for (const auto& parameter : operation.query) add(parameter, "query");
  for (const auto& parameter : operation.headers) add(parameter, "header");
  return all;
}

Json body_of(const Parameters& fields) {
  auto properties = Json::object();
  auto required = Json::array();
  for (const auto& field : fields) {
    properties[field.name] = schema_of(field, true);
    properties[field.name]["description"] = field.help;
    if (field.is_required) required.push_back(field.name);
  }
  auto schema = object_of(properties, required);
  schema["additionalProperties"] = false;
  return {{"required", !required.empty()}, {"content", content_of("application/json", schema)}};
}

Json success_of(const Operation& operation, Json& records) {
  const bool is_json = operation.content_type == "application/json";
  Json medium{{"schema", typed(is_json ? "object" : "string")}};
  if (operation.answer) {
    medium[is_json ? "schema" : "x-event-schema"] = schema_of(*operation.answer, records);
  }
  return {{"description", "Done"}, {"content", {{operation.content_type, medium}}}};
}

}  // namespace

std::string openapi_document(const Operations& operations) {
  auto records = Json::object();
  const Json problem{
      {"description", "Refused or failed; `error` says why"},
      {"content", content_of("application/json", schema_of(shape_of<Problem>(), records))}};
  Json document{{"openapi", "3.1.0"},
                {"info", {{"title", "Troupe"}, {"version", product_version()}}}};
  document["security"][0]["token"] = Json::array();
  for (const auto& operation : operations) {
    auto method = operation.method;
    for (auto& letter : method) letter = static_cast<char>(letter - 'A' + 'a');
    auto& entry = document["paths"][std::string{native_prefix} + operation.path][method];
    entry = {{"operationId", operation.id},
             {"summary", operation.summary},
             {"parameters", parameters_of(operation)},
             {"responses", {{"200", success_of(operation, records)}, {"default", problem}}}};
    if (!operation.body.empty()) entry["requestBody"] = body_of(operation.body);
    if (!operation.needs_token) entry["security"] = Json::array();
  }
  document["components"]["schemas"] = std::move(records);
  document["components"]["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  return document.dump(2) + '\n';
}

}  // namespace troupe::http
