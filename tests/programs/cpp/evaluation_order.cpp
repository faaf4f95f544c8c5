// Each compiler has its own order of arguments, its own named results and its own moments for
// destructors. Everything here writes to the journal, which is compared with the process.
// run: --stdin 1
// expect: complete paths=2
#include <initializer_list>
#include <new>
#include <stdarg.h>
#include <unistd.h>
int journal[400], written;
static int note(int x) {
  journal[written++] = x;
  return x;
}
struct Noisy {
  int v;
  Noisy(int v = 0) : v(v) { note(v); }
  Noisy(const Noisy& o) : v(o.v + 100) { note(v); }
  Noisy(Noisy&& o) : v(o.v + 200) { note(v); }
  ~Noisy() { note(-v); }
  Noisy& operator=(const Noisy& o) {
    v = o.v;
    note(7);
    return *this;
  }
  Noisy operator-(const Noisy& o) const { return Noisy(v - o.v); }
  int get(int a, int b) { return a + b; }
  Noisy& operator<<(int) { return *this; }
  int operator[](int i) { return i; }
  int operator()(int a, int b) { return a - b; }
  operator bool() const { return v; }
  static int s(int a) { return a; }
  Noisy& operator++() {
    ++v;
    return *this;
  }
  Noisy operator++(int) {
    Noisy t = *this;
    ++v;
    return t;
  }
};
Noisy operator*(const Noisy& a, const Noisy& b) { return Noisy(a.v * b.v); }
struct Agg {
  Noisy a;
  int b = note(5);
  Noisy c{b};
  int arr[3];
};
struct Big {
  long a[5];
};
struct Empty {};
struct AfterEmpty : Empty {
  int x;
};
Big big(int x) {
  Big b{};
  b.a[4] = x;
  return b;
}
int amongEmpty(Empty, int x, Empty) { return x; }
Noisy eitherLocal(bool c) {
  Noisy a(1), b(2);
  if (c) return a;
  return b;
}
Noisy innerLocal(bool c) {
  if (c) {
    Noisy a(3);
    return a;
  }
  Noisy b(4);
  return b;
}
Noisy sameLocal(bool c) {
  Noisy a(5);
  if (c) return a;
  a.v++;
  return a;
}
Noisy param(Noisy t) { return t; }
int firstOf(int flag, ...) {
  va_list ap;
  va_start(ap, flag);
  int r = va_arg(ap, int);
  va_end(ap);
  return r;
}
struct Pooled {
  int x;
  static void* operator new(unsigned long s) {
    note(s);
    return ::operator new(s);
  }
  static void operator delete(void* p) {
    note(9);
    ::operator delete(p);
  }
  virtual ~Pooled() {}
};
struct Thrower {
  Noisy t;
  Thrower(int x) try : t(x) {
    if (x) throw Noisy(9);
  } catch (Noisy& e) {
    note(e.v);
  }
};
struct A {
  virtual int f() { return 1; }
  int a = 1;
  virtual ~A() { note(f()); }
};
struct B : virtual A {
  B() { note(f()); }
  int f() override { return 2; }
  ~B() { note(f()); }
};
struct C : virtual A {
  C() { note(f()); }
  Noisy t{3};
};
struct D : B, C {
  D() : D(1) {}
  D(int) { note(f()); }
  int f() override { return 4; }
};
struct F : D {
  int f() final { return 5; }
};
template <int N>
struct Fact {
  static constexpr int v = N * Fact<N - 1>::v;
};
template <>
struct Fact<0> {
  static constexpr int v = 1;
};
template <class... X>
int count(X&&... x) {
  return (note(x) + ...);
}
int sumOf(std::initializer_list<Noisy> l) {
  int s = 0;
  for (auto& t : l) s += t.v;
  return s;
}
struct Bits {
  unsigned a : 3, b : 5;
  Bits() : a(1), b(2) {}
};
Noisy g1(11);
static int g2 = note(12);
int& ref(int i) {
  static int a[2];
  return a[i];
}
int main() {
  unsigned char c;
  if (read(0, &c, 1) != 1) return 0;
  bool flag = c & 1;
  Noisy x(1);
  x.get(note(1), note(2));
  Noisy(2).get(note(3), note(4));
  Noisy(3) - Noisy(4);
  Noisy(5) * Noisy(6);
  Noisy(7) << note(1) << note(2);
  Noisy(8)[note(3)];
  Noisy(9)(note(1), note(2));
  Noisy(1) = Noisy(2);
  ref(note(0)) = note(5);
  ref(note(1)) += note(6);
  x.s(note(1));
  x++;
  ++x;
  {
    Agg a{Noisy(1)};
    Agg b = a;
    b = a;
    Agg arr[2] = {};
  }
  note(big(3).a[4]);
  note(amongEmpty(Empty(), 4, Empty{}));
  AfterEmpty ee{{}, 3};
  AfterEmpty e2 = ee;
  note(e2.x);
  eitherLocal(flag);
  innerLocal(flag);
  sameLocal(flag);
  param(Noisy(6));
  param(x);
  note(firstOf(1, 8));
  note(flag ? Noisy(1).v : Noisy(2).v + Noisy(3).v);
  {
    Noisy t = flag ? x : Noisy(4);
    const Noisy& r = flag ? Noisy(5) : Noisy(6);
    note(r.v);
  }
  note(flag && Noisy(1) || Noisy(0));
  delete new Pooled;
  {
    Pooled* o = new Pooled;
    o->~Pooled();
    ::operator delete(o);
  }
  try {
    Thrower made(flag);
  } catch (Noisy t) {
    note(t.v);
  }
  {
    F f;
    A& a = f;
    note(a.f());
    C* p = &f;
    note(dynamic_cast<B*>(p)->f());
  }
  delete static_cast<A*>(new D);
  note(Fact<4>::v);
  count(1, 2, 3);
  sumOf({1, 2, x});
  Bits b;
  b.b += 9;
  note(b.b);
  for (Noisy i(0); i.v < 3; ++i) {
    Noisy j(20);
    if (i.v == 1) continue;
    if (flag) break;
  }
  while (Noisy w = Noisy(x.v)) {
    x.v--;
    if (flag) continue;
  }
  switch (Noisy s(2); s.v) {
  case 2: {
    Noisy u(30);
    if (flag) break;
    note(1);
  }
  default: note(2);
  }
  {
    Noisy q(40);
    if (flag) goto out;
    Noisy r(41);
  }
out: {
  int arr[2] = {1, 2};
  auto [p, q] = arr;
  auto l = [=, &x, t = Noisy(50), w = p]() mutable {
    t.v += w;
    return t.v + arr[1] + x.v;
  };
  auto m = l;
  note(m());
}
  {
    Noisy* p = new Noisy[3]{1, 2};
    delete[] p;
    int(*m)[2] = new int[2][2]{{1, 2}, {3}};
    note(m[1][0]);
    delete[] m;
  }
  do {
    Noisy z(60);
  } while (Noisy(0));
  (flag ? journal[398] : journal[399]) = 1;
  try {
    Noisy a(70);
    [&] {
      Noisy b(71);
      throw &a;
    }();
  } catch (const Noisy* p) {
    note(72);
  }
  try {
    delete new Noisy(flag ? throw 1 : 2);
  } catch (...) {
    note(73);
  }
  return written;
}
