import Probe.*;
import haxe.Exception;
import haxe.coro.*;

// expect: 1@10, sent@10
function withoutABufferASenderWaits() {
	final channel = new Channel<Int>();
	run(scope -> {
		scope.async(_ -> {
			channel.send(1);
			stamp("sent");
		});
		Coro.delay(10);
		stamp("" + channel.receive());
	});
}

// expect: sent, 1
function aSenderDoesNotWaitForAWaitingReceiver() {
	final channel = new Channel<Int>();
	run(scope -> {
		scope.async(_ -> {
			channel.send(1);
			log("sent");
		});
		log(channel.receive());
	});
}

// expect: 0@0, 1@0, got 0, 2@5
function aBufferTakesItsCapacity() {
	final channel = new Channel<Int>(2);
	run(scope -> {
		scope.async(_ -> for (i in 0...3) {
			channel.send(i);
			stamp('$i');
		});
		Coro.delay(5);
		log("got " + channel.receive());
	});
}

// expect: a1, b2
function receiversAreServedInOrder() {
	final channel = new Channel<Int>();
	run(scope -> {
		for (name in ["a", "b"])
			scope.async(_ -> log(name + channel.receive()));
		Coro.yield();
		channel.send(1);
		channel.send(2);
	});
}

// expect: 0 1 2 3
function sendersAreServedInOrder() {
	final channel = new Channel<Int>(1);
	run(scope -> {
		for (i in 0...4)
			scope.async(_ -> channel.send(i));
		Coro.yield();
		log([for (_ in 0...4) channel.receive()].join(" "));
	});
}

// expect: true, caught closed, 1, caught closed
function aClosedChannelStillGivesItsBuffer() {
	final channel = new Channel<Int>(2);
	run(_ -> {
		channel.send(1);
		channel.close();
		channel.close();
		log(channel.isClosed);
		guard(() -> channel.send(2));
		log(channel.receive());
		guard(() -> channel.receive());
	});
}

// expect: caught closed, caught closed, None
function closeEndsWaits() {
	final empty = new Channel<Int>();
	final full = new Channel<Int>();
	run(scope -> {
		scope.async(_ -> guard(() -> empty.receive()));
		scope.async(_ -> guard(() -> full.send(1)));
		Coro.yield();
		empty.close();
		full.close();
	});
	log(full.tryReceive().getName());
}

// expect: 0@1, 1@2, end@2
function forEachRunsUntilTheChannelCloses() {
	final channel = new Channel<Int>();
	run(scope -> {
		scope.async(_ -> {
			for (i in 0...2)
				channel.send(i);
			channel.close();
		});
		channel.forEach(item -> {
			Coro.delay(1);
			stamp('$item');
		});
		stamp("end");
	});
}

// expect: threw closed
function forEachPassesOnWhatItsActionThrows() {
	final channel = new Channel<Int>(1);
	channel.trySend(1);
	channel.close();
	run(_ -> channel.forEach(item -> channel.send(item)));
}

// expect: true, false, Some(1), None, false
function theTryMethodsNeverWait() {
	final channel = new Channel<Int>(1);
	log(channel.trySend(1));
	log(channel.trySend(2));
	log(channel.tryReceive());
	log(channel.tryReceive());
	channel.close();
	log(channel.trySend(3));
}

// expect: None, false
function cancelledWaitersAreForgotten() {
	final sending = new Channel<Int>();
	final receiving = new Channel<Int>();
	run(scope -> {
		final sender = scope.async(_ -> sending.send(1));
		final receiver = scope.async(_ -> receiving.receive());
		Coro.yield();
		sender.cancel();
		receiver.cancel();
		log(sending.tryReceive());
		log(receiving.trySend(1));
	});
}

// expect: 1
function aDeliveredValueSurvivesCancellation() {
	final channel = new Channel<Int>();
	run(scope -> {
		final receiver = scope.async(_ -> log(channel.receive()));
		Coro.yield();
		channel.send(1);
		receiver.cancel();
	});
}

// expect: null
function nullIsAValue() {
	final channel = new Channel<Null<Int>>(1);
	run(_ -> {
		channel.send(null);
		log(channel.receive());
	});
}

// expect: refused
function aNegativeCapacityIsRefused() {
	try new Channel<Int>(-1) catch (_:haxe.exceptions.ArgumentException) log("refused");
}

// expect: 20000
function aLongExchangeDoesNotGrowTheStack() {
	final channel = new Channel<Int>();
	var count = 0;
	run(scope -> {
		scope.async(_ -> channel.forEach(item -> count += item));
		for (_ in 0...20000)
			channel.send(1);
		channel.close();
	});
	log(count);
}
