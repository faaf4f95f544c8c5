#pragma once

struct BadMarker {
  BadMarker();
  ~BadMarker();
  int index;
};

struct GoodMarker {
  GoodMarker();
  ~GoodMarker();
  int index;
};
