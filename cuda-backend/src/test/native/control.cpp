// The tests' side of the double: settings, planted failures and recorded violations.
#include <map>

#include "emulator.h"

std::recursive_mutex doubleLock;

void resetDriver();

namespace {

std::map<std::string, long> settings;
std::string violations;

// The defaults are in place even in a process that never resets the double.
[[maybe_unused]] const bool initialized = (settings = {{"devices", 2},
                                                       {"driver version", 12040},
                                                       {"capability", 90},
                                                       {"capacity", 4L << 30},
                                                       {"processes", 1}},
                                           true);
const std::map<std::string, long> defaults = settings;

}  // namespace

long& setting(const std::string& name) { return settings[name]; }

int violation(int status, const std::string& what) {
  if (violations.size() < 2000) violations += what + "\n";
  return status;
}

// "fail at NAME" is the count of calls at which NAME fails with "fail with NAME"; 0 fails every call.
int planted(const char* function) {
  std::string name = function;
  long call = ++setting("calls " + name);
  long at = setting("fail at " + name);
  return at == 0 || at == call ? int(setting("fail with " + name)) : 0;
}

extern "C" {

void doubleSet(const char* name, long value) {
  std::lock_guard<std::recursive_mutex> held(doubleLock);
  setting(name) = value;
}

long doubleGet(const char* name) {
  std::lock_guard<std::recursive_mutex> held(doubleLock);
  return setting(name);
}

const char* doubleViolations() { return violations.c_str(); }

void doubleReset() {
  std::lock_guard<std::recursive_mutex> held(doubleLock);
  resetDriver();
  settings = defaults;
  violations.clear();
}
}
