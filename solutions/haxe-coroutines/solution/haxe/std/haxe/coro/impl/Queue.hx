package haxe.coro.impl;

/** A first-in, first-out queue from which any item can be removed in constant time. **/
@:noCompletion
final class Queue<T> {
	public var length(default, null) = 0;

	// The ends of a ring.
	final anchor = new Link<T>(null);

	public function new() {}

	/** Returns a function that removes the item if it is still there. **/
	public function add(item:T):() -> Void {
		final link = new Link(item);
		link.previous = anchor.previous;
		link.next = anchor;
		anchor.previous.next = link;
		anchor.previous = link;
		length++;
		return () -> remove(link);
	}

	/** Removes and returns the oldest item. There must be one. **/
	public function take():T {
		final link = anchor.next;
		remove(link);
		return link.item;
	}

	/** Pushes the items so that the oldest one is popped first. **/
	public function pushOnto(stack:Array<T>):Void {
		var link = anchor.previous;
		while (link != anchor) {
			stack.push(link.item);
			link = link.previous;
		}
	}

	inline function remove(link:Link<T>):Void {
		if (link.next != link) {
			link.previous.next = link.next;
			link.next.previous = link.previous;
			link.previous = link.next = link;
			length--;
		}
	}
}

private final class Link<T> {
	public final item:Null<T>;
	public var previous:Link<T>;
	public var next:Link<T>;

	public function new(item:Null<T>) {
		this.item = item;
		previous = next = this;
	}
}
