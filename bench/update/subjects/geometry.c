// Says on which side of each edge of a triangle a point lies, by cross products.
// run: --stdin 8 --coverage path
// edit: 30 : 20 => 31 : 20
// edit: area > 9000 => area > 9500
// edit: p[6] == p[0] => p[6] == p[2]
// edit: onEdges == 1 => onEdges == 2
#include <unistd.h>

static signed char p[8];

static int side(int from, int to, int point) {
  return (p[to] - p[from]) * (p[point + 1] - p[from + 1]) -
         (p[to + 1] - p[from + 1]) * (p[point] - p[from]);
}

int main(void) {
  if (read(0, p, sizeof p) != sizeof p) return 0;
  for (int i = 0; i < 8; i++) p[i] >>= 2;
  int left = 0, onEdges = 0;
  for (int corner = 0; corner < 6; corner += 2) {
    int cross = side(corner, (corner + 2) % 6, 6);
    if (cross > 0) left++;
    else if (cross == 0) onEdges++;
  }
  int area = 16 * side(0, 2, 4);
  if (left == 3) return area > 9000 ? 30 : 20;
  if (left == 2 && onEdges == 1) return p[6] == p[0] ? 10 : 11;
  return left;
}
