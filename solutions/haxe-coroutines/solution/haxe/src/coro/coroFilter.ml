(*
	Turns coroutines into state machines, for any target. The function

		@:coroutine function twice(x) {
			return once(x) + once(x);
		}

	becomes

		function twice(x, caller) {
			var tmp;
			return Frame.enter(frame -> while (true) switch (frame.state) {
				case 0: frame.state = 1; once(x, caller); return;
				case 1: tmp = frame.result; frame.state = 2; once(x, caller); return;
				case 2: frame.leave(tmp + frame.result); return;
			}, caller);
		}

	A call only pushes a frame onto the caller's fiber, whose loop steps the topmost one. So neither calls nor
	resumptions use the native stack.

	This has to run after inlining, which works on the original bodies, and before the filters for exceptions and
	captured variables, which also apply to the generated code.
*)

open Type
open Common
open Typecore

let find_caller tf =
	List.find_opt (fun (v,_) ->
		v.v_name = CoroSignature.caller_name && CoroSignature.is_caller (follow v.v_type)
	) tf.tf_args

let to_machine ctx frame e_caller tf =
	let p = tf.tf_expr.epos in
	let el_this,e_body = CoroThis.capture ctx.t ctx.curclass tf.tf_expr in
	let states = CoroSplit.split frame e_body in
	let el_hoisted,bodies = CoroLocals.hoist ctx.t (CoroStates.to_texprs frame states p) in
	let e_step = CoroStates.dispatch frame states (CoroJumps.thread frame states bodies) p in
	let e_enter = CoroFrame.enter frame e_step e_caller tf.tf_type p in
	CoroFrame.block frame (el_this @ el_hoisted @ [CoroThis.return_or_run e_enter]) p

let transform ctx frame_class v_caller tf =
	let frame = CoroFrame.create ctx.t frame_class tf.tf_expr.epos in
	let e_caller = Texpr.Builder.make_local v_caller tf.tf_expr.epos in
	if CoroLeaf.needs_frame tf.tf_expr then
		{tf with tf_expr = to_machine ctx frame e_caller tf}
	else
		{tf with tf_expr = CoroLeaf.transform frame e_caller tf.tf_expr}

let filter ctx =
	if not (ctx.com.module_lut#mem CoroFrame.path) then
		(fun e -> e)
	else begin
		let frame_class = match (ctx.com.module_lut#find CoroFrame.path).m_types with
			| TClassDecl c :: _ -> c
			| _ -> Error.typing_error "haxe.coro.impl.Frame is expected to be a class" Globals.null_pos
		in
		let rec loop e =
			let e = map_expr loop e in
			match e.eexpr with
			| TFunction tf ->
				begin match find_caller tf with
					| Some (v_caller,_) -> {e with eexpr = TFunction (transform ctx frame_class v_caller tf)}
					| None -> e
				end
			| _ ->
				e
		in
		loop
	end
