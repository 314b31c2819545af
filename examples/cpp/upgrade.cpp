// Changes the firmware of some devices, as one task.

#include <interlock/interlock.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: upgrade WORKSPACE PATTERN VERSION\n";
    return 2;
  }
  try {
    interlock::Task task(argv[1], {.name = "upgrade"});
    interlock::Network devices = task.network(argv[2]);
    devices.apply("drain");
    devices.set("firmware", argv[3]);
    devices.apply("push");
    devices.apply("undrain");
    task.commit();
    std::cout << "Task " << task.id() << " committed.\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
