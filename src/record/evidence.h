// All topics of evidence. record/evidence/topic.h says how one is defined.
#pragma once

#include "record/evidence/bugs.h"
#include "record/evidence/collector.h"
#include "record/evidence/imports.h"
#include "record/evidence/launches.h"
#include "record/evidence/program.h"

namespace wg::evidence {

// A struct that is in the list at the end of its header.
template <class Type>
concept Topic = ProgramTopics::has<Type> || LaunchTopics::has<Type> || CollectorTopics::has<Type> ||
    BugTopics::has<Type> || ImportTopics::has<Type>;

void for_each_topic(auto visit) {
  ProgramTopics::for_each(visit);
  LaunchTopics::for_each(visit);
  CollectorTopics::for_each(visit);
  BugTopics::for_each(visit);
  ImportTopics::for_each(visit);
}

}  // namespace wg::evidence
