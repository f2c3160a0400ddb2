function var int: cost(var int: hours, int: rate, int: fee) = hours * rate + fee;
int: base_fee = 5;
var 1..3: hours;
constraint cost(hours, 10, 0) < 30;
output ["\(cost(hours, 10, base_fee)) \(cost(hours, 1, base_fee))\n"];
