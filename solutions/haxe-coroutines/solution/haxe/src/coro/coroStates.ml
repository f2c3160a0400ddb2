(* The state machine of a coroutine, and the expressions that run it. *)

open Globals
open Ast
open Type
open Texpr.Builder

(* A place where execution can continue. Its code is a tree of blocks, whose leaves name the next state. *)
type state = {
	id : int;
	entry : block;
	handler : state option; (* Where an exception leads. *)
	in_loop : bool;
}

and block = {
	mutable statements : texpr list; (* In reverse order. *)
	mutable exit : exit;
}

and exit =
	| Leave
	| Goto of state
	| Call of texpr * state
	| Branch of texpr * block * block
	| Switch of texpr * (texpr list * block) list * block
	| Catch of (tvar * block) list

let create_block () =
	{statements = []; exit = Leave}

let rec block_to_texpr frame p block =
	let tvoid = frame.CoroFrame.basic.tvoid in
	let loop = block_to_texpr frame p in
	let e_exit = match block.exit with
		| Leave ->
			CoroFrame.leave frame None p
		| Goto state ->
			CoroFrame.goto frame state.id p
		| Call(e,state) ->
			CoroFrame.call frame e state.id e.epos
		| Branch(e,b_then,b_else) ->
			mk (TIf(e,loop b_then,Some (loop b_else))) tvoid e.epos
		| Switch(e,cases,b_default) ->
			mk (TSwitch(e,List.map (fun (el,b) -> el,loop b) cases,Some (loop b_default))) tvoid e.epos
		| Catch catches ->
			(* Throwing it again leaves the choice of a catch to the target's own rules. *)
			let e_throw = make_throw (CoroFrame.result frame p) p in
			mk (TTry(e_throw,List.map (fun (v,b) -> v,loop b) catches)) tvoid p
	in
	CoroFrame.block frame (List.rev (e_exit :: block.statements)) p

(* A state that only jumps is another name for its target. This ends, because every cycle has a call. *)
let rec resolve state = match state.entry with
	| {statements = []; exit = Goto target} -> resolve target
	| _ -> state

(* The states that have code of their own, each with that code. *)
let to_texprs frame states p =
	let has_handlers = List.exists (fun state -> Option.is_some state.handler) states in
	let to_texpr state =
		let e = block_to_texpr frame p state.entry in
		if has_handlers then begin
			let id = Option.map_default (fun handler -> handler.id) CoroFrame.no_handler state.handler in
			concat (CoroFrame.set_handler frame id p) e
		end else
			e
	in
	List.filter (fun state -> resolve state == state) states |> List.map (fun state -> state,to_texpr state)

(* `while (true) switch (frame.state) { ... }` *)
let dispatch frame states bodies p = match states,bodies with
	| [_],[_,e] ->
		e
	| _ ->
		let basic = frame.CoroFrame.basic in
		let labels = Hashtbl.create 0 in
		List.iter (fun state -> Hashtbl.add labels (resolve state).id (make_int basic state.id p)) (List.rev states);
		let cases = List.map (fun (state,e) -> Hashtbl.find_all labels state.id,e) bodies in
		let e_switch = mk (TSwitch(CoroFrame.state frame p,cases,None)) basic.tvoid p in
		let e_loop = mk (TWhile(make_bool basic true p,CoroFrame.block frame [e_switch] p,NormalWhile)) basic.tvoid p in
		CoroFrame.block frame [e_loop] p
