#pragma once

struct BadOwner {
  BadOwner();
  ~BadOwner();
  char* block;
};

struct GoodOwner {
  GoodOwner();
  ~GoodOwner();
  char* block;
};
