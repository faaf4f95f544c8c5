#include "std_testcase.h"

#include "CWE415_Double_Free__delete_twice_84.h"

GoodOwner::GoodOwner() : block(new char[ROOM]) {}

GoodOwner::~GoodOwner() { delete[] block; }
