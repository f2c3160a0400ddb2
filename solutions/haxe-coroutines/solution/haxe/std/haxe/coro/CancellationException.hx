package haxe.coro;

/** The task, or the task that it awaited, was cancelled. **/
class CancellationException extends haxe.Exception {}
