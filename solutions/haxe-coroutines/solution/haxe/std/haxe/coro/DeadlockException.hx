package haxe.coro;

/** `Coro.run` has nothing left to run, but its task is still waiting. **/
class DeadlockException extends haxe.Exception {}
