// Usage: survey amplification <instance
//        survey smoothness RADIAL ANGULAR TIME <instance
// Prints lines of NAME VALUE.
#include "survey.hpp"

#include <iostream>

int main(int count, char **words) {
    auto instance = oracle::Instance::read(std::cin);
    if (count != 5) {
        std::cout << "amplification " << survey::measure_amplification(instance) << '\n';
        return 0;
    }
    const auto found = survey::measure_smoothness(
        instance, {std::stoi(words[2]), std::stoi(words[3]), std::stoi(words[4])});
    std::cout << "finite " << found.finite << "\nlargest " << found.largest << "\nfinal_size "
              << found.final_size << "\nsingularity " << found.singularity << "\nsingular_x "
              << found.singular_point.x << "\nsingular_y " << found.singular_point.y << "\nradial "
              << found.radial << "\nangular " << found.angular << "\ntime " << found.time << '\n';
}
