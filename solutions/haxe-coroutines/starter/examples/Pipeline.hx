import haxe.coro.*;

class Pipeline {
	static function main() {
		final squares = new Generator<Int>(yield -> for (i in 1...4) yield(i * i));
		final channel = new Channel<Int>();
		final total = Coro.run(scope -> {
			scope.async(_ -> {
				for (square in squares) {
					Coro.delay(10);
					channel.send(square);
				}
				channel.close();
			});
			var sum = 0;
			channel.forEach(square -> {
				trace('$square at ${Coro.now()} ms');
				sum += square;
			});
			sum;
		});
		trace('total $total');
	}
}
