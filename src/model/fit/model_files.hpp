#pragma once

#include "model/fit/model.hpp"

namespace tercet::model {

std::string json_of(const Machine& machine);
std::string json_of(const Model& model);
std::string json_of(const Prediction& prediction);

Machine read_machine(const std::string& path);
/// Carried to the machine in `machine_path`, unless that is empty.
Model read_model(const std::string& path, const std::string& machine_path);

}  // namespace tercet::model
