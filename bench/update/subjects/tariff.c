// Prices an order of six items. Discounts depend on products of amounts and prices.
// run: --stdin 12 --coverage path
// edit: return 50; => return 51;
// edit: total > 3000 => total > 3500
// edit: rounded == 3 => rounded == 2
// edit: total > 9000 => total > 8000
#include <unistd.h>

int main(void) {
  struct {
    unsigned char amount, price;
  } items[6];
  if (read(0, items, sizeof items) != sizeof items) return 0;
  unsigned short total = 0, large = 0, rounded = 0;
  for (int i = 0; i < 6; i++) {
    unsigned short cost = items[i].amount * items[i].price;
    if (cost > 5000) cost -= cost / 8, large++;
    total += cost;
    if (total % 1024 == 500) rounded++;
  }
  if (large == 0 && rounded == 6 && total > 3000) return 50;
  if (large == 6 && rounded == 3) return total > 9000 ? 40 : 30;
  return 0;
}
