package haxe.coro;

import haxe.coro.impl.Job;
import haxe.coro.impl.Queue;
import haxe.coro.impl.Wait;
import haxe.ds.Option;

/**
	A queue between tasks. Values arrive in the order of sending, and waiting
	tasks are served in the order of their arrival.
**/
final class Channel<T> {
	public var isClosed(default, null) = false;

	final capacity:Int;
	final buffer = new Queue<T>();
	final receivers = new Queue<Continuation<Option<T>>>();
	final senders = new Queue<{value:T, continuation:Continuation<Any>}>();

	/** With a `capacity` of 0, a sender waits until its value is received. **/
	public function new(capacity = 0) {
		if (capacity < 0)
			throw new haxe.exceptions.ArgumentException("capacity", "The capacity of a channel cannot be negative");
		this.capacity = capacity;
	}

	/** Waits until there is a receiver or room for `value`. Throws `ChannelClosedException` if the channel is closed first. **/
	@:coroutine public function send(value:T):Void {
		final job = Job.running();
		if (trySend(value))
			return;
		if (isClosed)
			throw closed();
		Wait.on(job, wait -> senders.add({value: value, continuation: wait}));
	}

	/** Waits for a value. Throws `ChannelClosedException` if the channel is closed and empty. **/
	@:coroutine public function receive():T {
		return switch next() {
			case Some(value): value;
			case None: throw closed();
		}
	}

	/** Receives values and calls `action` with each, until the channel is closed and empty. **/
	@:coroutine public function forEach(action:Coroutine<(value:T) -> Void>):Void {
		while (true) {
			switch next() {
				case Some(value):
					action(value);
				case None:
					return;
			}
		}
	}

	/** Sends `value` if that needs no waiting and the channel is open. **/
	public function trySend(value:T):Bool {
		if (receivers.length > 0)
			receivers.take().resume(Some(value));
		else if (!isClosed && buffer.length < capacity)
			buffer.add(value);
		else
			return false;
		return true;
	}

	/** Receives a value if that needs no waiting. **/
	public function tryReceive():Option<T> {
		if (senders.length > 0) {
			final sender = senders.take();
			buffer.add(sender.value);
			sender.continuation.resume(null);
		}
		return buffer.length > 0 ? Some(buffer.take()) : None;
	}

	/** Ends all waits. What is in the buffer can still be received. **/
	public function close():Void {
		isClosed = true;
		while (receivers.length > 0)
			receivers.take().resume(None);
		while (senders.length > 0)
			senders.take().continuation.fail(closed());
	}

	@:coroutine inline function next():Option<T> {
		final job = Job.running();
		final ready = tryReceive();
		if (isClosed || ready.match(Some(_)))
			return ready;
		return Wait.on(job, wait -> receivers.add(wait));
	}

	static function closed():ChannelClosedException {
		return new ChannelClosedException("The channel is closed");
	}
}
