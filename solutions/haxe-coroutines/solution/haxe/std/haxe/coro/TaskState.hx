package haxe.coro;

/** A task is `Active` until its body and all of its children have ended. **/
enum TaskState {
	Active;
	Completed;
	Failed;
	Cancelled;
}
