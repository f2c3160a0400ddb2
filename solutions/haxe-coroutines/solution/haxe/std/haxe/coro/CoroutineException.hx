package haxe.coro;

/** A coroutine or a task was used in a way that is not allowed. **/
class CoroutineException extends haxe.Exception {}
