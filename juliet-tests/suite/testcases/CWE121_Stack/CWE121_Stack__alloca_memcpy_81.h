#pragma once

struct Sink {
  virtual void take(char* line) const = 0;
};

struct BadSink : Sink {
  void take(char* line) const override;
};

struct GoodSink : Sink {
  void take(char* line) const override;
};
