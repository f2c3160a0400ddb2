function var int: cost(var int: hours, int: rate = 10, int: fee = base_fee) = hours * rate + fee;
int: base_fee = 5;
var 1..3: hours;
constraint cost(hours, fee: 0) < 30;
output ["\(cost(hours)) \(cost(rate: 1, hours: hours))\n"];
