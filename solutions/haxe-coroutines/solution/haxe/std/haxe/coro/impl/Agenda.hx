package haxe.coro.impl;

/** Actions by due time and then by arrival, in a binary heap. **/
@:noCompletion
final class Agenda {
	final heap:Array<Entry> = [];
	var arrivals = 0.0;

	public function new() {}

	/** Returns a function that takes the action back. **/
	public function add(dueMs:Int, action:() -> Void):() -> Void {
		final entry = new Entry(dueMs, arrivals++, action);
		var index = heap.length;
		while (index > 0 && entry.precedes(heap[(index - 1) >> 1])) {
			heap[index] = heap[(index - 1) >> 1];
			index = (index - 1) >> 1;
		}
		heap[index] = entry;
		return () -> entry.action = null;
	}

	/** Removes and returns the first entry, if it is due by `endMs`. **/
	public function takeDue(endMs:Int):Null<Entry> {
		while (heap.length > 0 && heap[0].dueMs <= endMs) {
			final entry = takeFirst();
			if (entry.action != null)
				return entry;
		}
		return null;
	}

	function takeFirst():Entry {
		final first = heap[0];
		final last = heap.pop();
		if (last == first)
			return first;
		var index = 0;
		while (2 * index + 1 < heap.length) {
			var child = 2 * index + 1;
			if (child + 1 < heap.length && heap[child + 1].precedes(heap[child]))
				child++;
			if (last.precedes(heap[child]))
				break;
			heap[index] = heap[child];
			index = child;
		}
		heap[index] = last;
		return first;
	}
}

private final class Entry {
	public final dueMs:Int;
	public var action:Null<() -> Void>;

	// A Float, because an Int would overflow in a long run.
	final arrival:Float;

	public function new(dueMs:Int, arrival:Float, action:() -> Void) {
		this.dueMs = dueMs;
		this.arrival = arrival;
		this.action = action;
	}

	public inline function precedes(other:Entry):Bool {
		return dueMs < other.dueMs || (dueMs == other.dueMs && arrival < other.arrival);
	}
}
