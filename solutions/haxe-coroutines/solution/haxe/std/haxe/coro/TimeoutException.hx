package haxe.coro;

/** The time that was given to `Coro.timeout` ran out. **/
class TimeoutException extends haxe.Exception {}
