(* Expressions that use `haxe.coro.impl.Frame`, the runtime's record of one call to a coroutine. *)

open Globals
open Ast
open Type
open Texpr.Builder

let path = CoroSignature.pack @ ["impl"],"Frame"

(* The value of `Frame.handler` outside of any `try`. *)
let no_handler = -1

type t = {
	basic : basic_types;
	cls : tclass;
	var : tvar;
}

let create basic cls p = {
	basic = basic;
	cls = cls;
	var = alloc_var VGenerated "_hx_frame" (TInst(cls,[])) p;
}

let block frame el p =
	mk (TBlock el) frame.basic.tvoid p

let get frame name p =
	let cf = PMap.find name frame.cls.cl_fields in
	mk (TField(make_local frame.var p,FInstance(frame.cls,[],cf))) cf.cf_type p

let set frame name i p =
	binop OpAssign (get frame name p) (make_int frame.basic i p) frame.basic.tint p

let state frame p =
	get frame "state" p

let set_handler frame id p =
	set frame "handler" id p

(* What the last call returned or, in a handler, what was thrown. *)
let result frame p =
	get frame "result" p

let goto frame id p =
	mk (TBlock [set frame "state" id p;mk TContinue t_dynamic p]) t_dynamic p

(* The state that `e` makes the next one, or the handler. *)
let named_state frame e = match e.eexpr with
	| TBinop(OpAssign,{eexpr = TField({eexpr = TLocal v},_)},{eexpr = TConst (TInt id)}) when v == frame.var && Int32.to_int id <> no_handler ->
		Some (Int32.to_int id)
	| _ ->
		None

let jump_target frame e = match e.eexpr with
	| TBlock [e1;{eexpr = TContinue}] -> named_state frame e1
	| _ -> None

(* Calling a coroutine only pushes its frame. The fiber runs that one, and comes back to state `id` afterwards. *)
let call frame e_call id p =
	mk (TBlock [set frame "state" id p;e_call;mk (TReturn None) t_dynamic p]) t_dynamic p

let leave frame eo p =
	let finish e = [
		mk (TCall(get frame "leave" p,[e])) frame.basic.tvoid p;
		mk (TReturn None) t_dynamic p;
	] in
	let el = match eo with
		| None -> finish (make_null t_dynamic p)
		| Some e when ExtType.is_void (follow e.etype) -> e :: finish (make_null t_dynamic p)
		| Some e -> finish e
	in
	mk (TBlock el) t_dynamic p

(* Calls a function that was read from a field of `e_target`, which stays its `this`. *)
let apply frame e_target e_function args t p =
	let e_apply = make_static_field frame.cls (PMap.find "apply" frame.cls.cl_statics) p in
	let e_args = mk (TArrayDecl args) (frame.basic.tarray t_dynamic) p in
	mk (TCall(e_apply,[e_target;e_function;e_args])) t p

(* `Frame.give(e, caller)`, by which a coroutine without a frame returns. Like `enter`, it survives being inlined. *)
let give frame e e_caller p =
	let e_give = make_static_field frame.cls (PMap.find "give" frame.cls.cl_statics) p in
	mk (TCall({e_give with etype = tfun [e.etype;e_caller.etype] e.etype},[e;e_caller])) e.etype p

(*
	`Frame.enter(frame -> e_step, caller)`. This is itself a call to a coroutine, so a function remains correct if it is
	inlined after it was transformed.
*)
let enter frame e_step e_caller t_result p =
	let tvoid = frame.basic.tvoid in
	let tf = {tf_args = [frame.var,None]; tf_type = tvoid; tf_expr = e_step} in
	let e_function = mk (TFunction tf) (tfun [frame.var.v_type] tvoid) p in
	let e_enter = make_static_field frame.cls (PMap.find "enter" frame.cls.cl_statics) p in
	let e_enter = {e_enter with etype = tfun [e_function.etype;e_caller.etype] t_result} in
	mk (TCall(e_enter,[e_function;e_caller])) t_result p
