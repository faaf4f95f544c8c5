#include "std_testcase.h"

#include "CWE415_Double_Free__delete_twice_84.h"

BadOwner::BadOwner() : block(new char[ROOM]) { delete[] block; }

BadOwner::~BadOwner() { delete[] block; }
