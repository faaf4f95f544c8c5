#pragma once

struct Reader {
  virtual ~Reader() = default;
  virtual long sum(const int* cells) = 0;
};

struct BadReader : Reader {
  long sum(const int* cells) override;
};

struct GoodReader : Reader {
  long sum(const int* cells) override;
};
