package haxe.coro;

import haxe.coro.impl.Job;
import haxe.coro.impl.Queue;
import haxe.coro.impl.Wait;
import haxe.ds.Option;

/**
	A queue between tasks. Values arrive in the order of sending, and waiting
	tasks are served in the order of their arrival.

	`send` and `receive` are coroutines, written so as to need no frame.
**/
final class Channel<T> {
	public var isClosed(default, null) = false;

	final capacity:Int;
	final buffer = new List<T>();
	final receivers = new Queue<Continuation<T>>();
	final senders = new Queue<{value:T, continuation:Continuation<Any>}>();

	/** With a `capacity` of 0, a sender waits until its value is received. **/
	public function new(capacity = 0) {
		if (capacity < 0)
			throw new haxe.exceptions.ArgumentException("capacity", "The capacity of a channel cannot be negative");
		this.capacity = capacity;
	}

	/** Waits until there is a receiver or room for `value`. Throws `ChannelClosedException` if the channel is closed first. **/
	public function send(value:T, caller:Caller):Void {
		final job = Job.runningIn(caller.fiber);
		if (trySend(value))
			return;
		if (isClosed)
			throw closed();
		final wait = new Wait(job, caller.fiber);
		wait.begin(senders.add({value: value, continuation: wait}));
	}

	/** Waits for a value. Throws `ChannelClosedException` if the channel is closed and empty. **/
	public function receive(caller:Caller):T {
		final job = Job.runningIn(caller.fiber);
		if (isReady())
			return caller.fiber.top.result = buffer.pop();
		if (isClosed)
			throw closed();
		final wait = new Wait(job, caller.fiber);
		wait.begin(receivers.add(wait));
		return cast null;
	}

	/** Receives values and calls `action` with each, until the channel is closed and empty. **/
	@:coroutine public function forEach(action:Coroutine<(value:T) -> Void>):Void {
		while (true)
			action(try receive() catch (_:ChannelClosedException) return);
	}

	/** Sends `value` if that needs no waiting and the channel is open. **/
	public function trySend(value:T):Bool {
		if (receivers.length > 0)
			receivers.take().resume(value);
		else if (!isClosed && buffer.length < capacity)
			buffer.add(value);
		else
			return false;
		return true;
	}

	/** Receives a value if that needs no waiting. **/
	public function tryReceive():Option<T> {
		return isReady() ? Some(buffer.pop()) : None;
	}

	/** Ends all waits. What is in the buffer can still be received. **/
	public function close():Void {
		isClosed = true;
		while (receivers.length > 0)
			receivers.take().fail(closed());
		while (senders.length > 0)
			senders.take().continuation.fail(closed());
	}

	/** Takes in the value of a waiting sender, and tells whether there is one to receive. **/
	inline function isReady():Bool {
		if (senders.length > 0) {
			final sender = senders.take();
			buffer.add(sender.value);
			sender.continuation.resume(null);
		}
		return buffer.length > 0;
	}

	static function closed():ChannelClosedException {
		return new ChannelClosedException("The channel is closed");
	}
}
