package haxe.coro;

/** A closed channel was sent to, or had nothing more to receive. **/
class ChannelClosedException extends haxe.Exception {}
