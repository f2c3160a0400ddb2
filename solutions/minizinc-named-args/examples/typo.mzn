function int: cost(int: hours, int: rate = 10) = hours * rate;
int: total = cost(2, rates: 5); % rejected
