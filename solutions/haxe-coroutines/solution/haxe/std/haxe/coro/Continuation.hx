package haxe.coro;

import haxe.Exception;

/**
	The rest of a suspended coroutine. Either method may be called, once. A
	second call throws `CoroutineException`.
**/
interface Continuation<T> {
	/** Continues the coroutine with `value` as the result of the suspending call. **/
	function resume(value:T):Void;

	/** Continues the coroutine by throwing `error` from the suspending call. **/
	function fail(error:Exception):Void;
}
