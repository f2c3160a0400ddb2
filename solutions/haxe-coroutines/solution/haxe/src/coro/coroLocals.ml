(*
	Keeps the variables of a coroutine alive between its states.

	A variable that several states use is hoisted out of the step function, so all iterations of a loop share it. That
	shows if a closure captures it. Such a closure gets a copy of the variable, and if the variable is ever assigned,
	it is a copy of a reference to a cell that each iteration creates anew.
*)

open Globals
open Ast
open Type
open Texpr.Builder
open CoroStates

type usage = {
	var : tvar;
	mutable declared_in : state list;
	mutable is_hoisted : bool;
	mutable is_captured : bool;
	mutable is_assigned : bool;
}

type storage =
	| Shared
	| Copied
	| Cell of tvar

let rec assigned_var e = match e.eexpr with
	| TLocal v -> Some v
	| TParenthesis e1 | TMeta(_,e1) | TCast(e1,None) -> assigned_var e1
	| _ -> None

let writes_var e = match e.eexpr with
	| TBinop((OpAssign | OpAssignOp _),e1,_) | TUnop((Increment | Decrement),_,e1) -> Option.is_some (assigned_var e1)
	| _ -> false

(* The variables that the states declare, in order. *)
let collect_usages bodies =
	let usages = Hashtbl.create 0 in
	let ordered = DynArray.create() in
	let rec find_declarations state e = match e.eexpr with
		| TFunction _ ->
			()
		| TVar(v,eo) ->
			if not (Hashtbl.mem usages v.v_id) then begin
				let usage = {var = v; declared_in = []; is_hoisted = false; is_captured = false; is_assigned = false} in
				Hashtbl.add usages v.v_id usage;
				DynArray.add ordered usage
			end;
			let usage = Hashtbl.find usages v.v_id in
			usage.declared_in <- state :: usage.declared_in;
			Option.may (find_declarations state) eo
		| _ ->
			Type.iter (find_declarations state) e
	in
	let update f v = Option.may f (Hashtbl.find_opt usages v.v_id) in
	let rec find_uses state in_closure e =
		begin match e.eexpr with
			| TLocal v ->
				v |> update (fun usage ->
					if not (List.memq state usage.declared_in) then usage.is_hoisted <- true;
					if in_closure then usage.is_captured <- true
				)
			| TBinop((OpAssign | OpAssignOp _),e1,_) | TUnop((Increment | Decrement),_,e1) ->
				Option.may (update (fun usage -> usage.is_assigned <- true)) (assigned_var e1)
			| _ ->
				()
		end;
		let in_closure = match e.eexpr with TFunction _ -> true | _ -> in_closure in
		Type.iter (find_uses state in_closure) e
	in
	List.iter (fun (state,e) -> find_declarations state e) bodies;
	List.iter (fun (state,e) -> find_uses state false e) bodies;
	DynArray.to_list ordered

let choose_storage basic usage =
	let v = usage.var in
	if not (usage.is_captured && List.exists (fun state -> state.in_loop) usage.declared_in) then Shared
	else if usage.is_assigned then Cell (alloc_var v.v_kind v.v_name (basic.tarray v.v_type) v.v_pos)
	else Copied

let holder v storage = match storage with
	| Cell v_cell -> v_cell
	| Shared | Copied -> v

let rewrite basic storages e =
	let find v = Hashtbl.find_opt storages v.v_id in
	let access storage v_holder e = match storage with
		| Cell _ -> index basic (make_local v_holder e.epos) 0 e.etype e.epos
		| Shared | Copied -> {e with eexpr = TLocal v_holder}
	in
	let closure e =
		let copies = ref [] in
		let copy v =
			try
				List.assq v !copies
			with Not_found ->
				let v_copy = alloc_var v.v_kind v.v_name v.v_type v.v_pos in
				v_copy.v_extra <- v.v_extra;
				copies := (v,v_copy) :: !copies;
				v_copy
		in
		let rec loop e = match e.eexpr with
			| TLocal v ->
				begin match find v with
					| None | Some Shared -> e
					| Some storage -> access storage (copy (holder v storage)) e
				end
			| _ ->
				map_expr loop e
		in
		let e = loop e in
		let declare (v,v_copy) = mk (TVar(v_copy,Some (make_local v e.epos))) basic.tvoid e.epos in
		match !copies with
		| [] -> e
		| copies -> {e with eexpr = TBlock (List.rev_map declare copies @ [e])}
	in
	let rec loop e = match e.eexpr with
		| TFunction _ ->
			closure e
		| TLocal v ->
			Option.map_default (fun storage -> access storage (holder v storage) e) e (find v)
		| TBlock el ->
			{e with eexpr = TBlock (List.map (fun e -> if writes_var e then map_expr loop e else loop e) el)}
		| _ when writes_var e ->
			(*
				On eval, what the step function captures becomes an element of an array, and in `f(a[0]++, [a[0]])` the
				analyzer reads the second one first. A temporary keeps the order.
			*)
			let v = alloc_var VGenerated "tmp" e.etype e.epos in
			let e_declare = mk (TVar(v,Some (map_expr loop e))) basic.tvoid e.epos in
			{e with eexpr = TBlock [e_declare;make_local v e.epos]}
		| TVar(v,eo) ->
			let assign v e_value = binop OpAssign (make_local v e.epos) e_value v.v_type e.epos in
			begin match find v,Option.map loop eo with
				| None,eo -> {e with eexpr = TVar(v,eo)}
				| Some (Cell v_cell),eo -> assign v_cell (mk (TArrayDecl (Stdlib.Option.to_list eo)) v_cell.v_type e.epos)
				| Some _,Some e_value -> assign v e_value
				| Some _,None -> {e with eexpr = TBlock []}
			end
		| _ ->
			map_expr loop e
	in
	loop e

(* Returns the declarations that go before the step function, and the states that refer to them. *)
let hoist basic bodies =
	let storages = Hashtbl.create 0 in
	let declare usage =
		let storage = choose_storage basic usage in
		Hashtbl.add storages usage.var.v_id storage;
		let v = holder usage.var storage in
		remove_var_flag v VFinal;
		mk (TVar(v,None)) basic.tvoid v.v_pos
	in
	let declarations = collect_usages bodies |> List.filter (fun usage -> usage.is_hoisted) |> List.map declare in
	declarations,List.map (fun (state,e) -> state,rewrite basic storages e) bodies
