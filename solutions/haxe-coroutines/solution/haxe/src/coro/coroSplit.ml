(*
	Splits the body of a coroutine into states.

	Only the expressions on the way to a suspension are taken apart. All others are kept as they are, except for the
	jumps that leave them.
*)

open Globals
open Ast
open Type
open Texpr.Builder
open CoroStates

type machine = {
	frame : CoroFrame.t;
	states : state DynArray.t;
	mutable current : block;
}

type loop = {
	on_break : state;
	on_continue : state;
}

(* `loop` and `catch` are the innermost ones that are being split. *)
type context = {
	machine : machine;
	loop : loop option;
	catch : state option;
}

type destination =
	| Discard
	| Store of tvar

let is_suspension args =
	List.exists (fun e -> CoroSignature.is_caller (follow e.etype)) args

let rec suspends e = match e.eexpr with
	| TCall(_,args) when is_suspension args -> true
	| TFunction _ -> false
	| _ -> check_expr suspends e

let is_void e =
	ExtType.is_void (follow e.etype)

(* Building blocks *)

let basic ctx =
	ctx.machine.frame.CoroFrame.basic

let create_state ?(starts_loop=false) ctx =
	let state = {
		id = DynArray.length ctx.machine.states;
		entry = create_block();
		handler = ctx.catch;
		in_loop = starts_loop || Option.is_some ctx.loop;
	} in
	DynArray.add ctx.machine.states state;
	state

let add ctx e =
	ctx.machine.current.statements <- e :: ctx.machine.current.statements

let finish ctx exit =
	ctx.machine.current.exit <- exit

let enter ctx block =
	ctx.machine.current <- block

let continue_in ctx state =
	finish ctx (Goto state);
	enter ctx state.entry

let jump_to state =
	{(create_block()) with exit = Goto state}

let declare ctx v eo p =
	add ctx (mk (TVar(v,eo)) (basic ctx).tvoid p)

let deliver ctx destination e = match destination with
	| Store v when not (is_void e) -> add ctx (binop OpAssign (make_local v e.epos) e v.v_type e.epos)
	| _ -> add ctx e

(* Evaluates `e` now, and returns an expression that has this value whatever runs in between. *)
let pin ctx e = match e.eexpr with
	| TConst _ | TTypeExpr _ | TIdent _ | TField({eexpr = TTypeExpr _},FEnum _) ->
		e
	| TLocal v when has_var_flag v VFinal ->
		e
	| _ ->
		let v = alloc_var VGenerated "tmp" e.etype e.epos in
		add_var_flag v VFinal;
		declare ctx v (Some e) e.epos;
		make_local v e.epos

let rec keep ctx e = match e.eexpr,ctx.loop with
	| TFunction _,_ -> e
	| TReturn eo,_ -> CoroFrame.leave ctx.machine.frame (Option.map (keep ctx) eo) e.epos
	| TBreak,Some loop -> CoroFrame.goto ctx.machine.frame loop.on_break.id e.epos
	| TContinue,Some loop -> CoroFrame.goto ctx.machine.frame loop.on_continue.id e.epos
	| TWhile _,_ -> map_expr (keep {ctx with loop = None}) e
	| TFor(v,e1,e2),_ -> {e with eexpr = TFor(v,keep ctx e1,keep {ctx with loop = None} e2)}
	| _ -> map_expr (keep ctx) e

let suspend ctx e_call =
	let next = create_state ctx in
	finish ctx (Call(e_call,next));
	enter ctx next.entry

(* Whether a call has to read the field before its arguments run, which could assign another function to it. *)
let is_reassignable fa = match fa with
	| FInstance(c,_,_) | FStatic(c,_) when has_class_flag c CExtern -> false
	| FInstance(_,_,{cf_kind = Var _ | Method MethDynamic}) | FStatic(_,{cf_kind = Var _ | Method MethDynamic}) -> true
	| FClosure _ -> true
	| _ -> false

(* Such a field is reassignable too, but no closure of it keeps `this` on every target. *)
let is_dynamic fa t = match fa,follow t with
	| _,TFun _ -> false (* Haxe reads these after the arguments, see `bind_to_temp` in the analyzer. *)
	| (FDynamic _ | FAnon _),_ -> true
	| _ -> false

let injects_code e = match e.eexpr with
	| TField(_,FStatic({cl_path = [_],"Syntax"},{cf_name = "code" | "plainCode"})) | TIdent "__js__" -> true
	| _ -> false

(* Values *)

(*
	Runs `e` up to its last suspension and returns what is left of it. That has to be evaluated next, or else be pinned.
*)
let rec value ctx e =
	let rebuild eexpr = {e with eexpr = eexpr} in
	if not (suspends e) then
		keep ctx e
	else match e.eexpr with
		| _ when is_void e ->
			void_value ctx e
		| TCall(e1,args) when is_suspension args ->
			suspend ctx (call ctx e e1 args);
			mk_cast (CoroFrame.result ctx.machine.frame e.epos) e.etype e.epos
		| TBinop(OpBoolAnd,e1,e2) when suspends e2 ->
			value ctx (rebuild (TIf(e1,e2,Some (make_bool (basic ctx) false e.epos))))
		| TBinop(OpBoolOr,e1,e2) when suspends e2 ->
			value ctx (rebuild (TIf(e1,make_bool (basic ctx) true e.epos,Some e2)))
		| TBlock _ | TIf _ | TSwitch _ | TTry _ | TVar _ | TWhile _ | TFor _ | TReturn _ | TThrow _ ->
			let v = alloc_var VGenerated "tmp" e.etype e.epos in
			declare ctx v None e.epos;
			run ctx (Store v) e;
			make_local v e.epos
		| TParenthesis e1 | TMeta(_,e1) ->
			value ctx e1
		| _ ->
			operation ctx e

(* The analyzer reports this placeholder if it is really used as a value. *)
and void_value ctx e =
	run ctx Discard e;
	make_null e.etype e.epos

(* An expression that evaluates all of its operands, from left to right. *)
and operation ctx e =
	let rebuild eexpr = {e with eexpr = eexpr} in
	match e.eexpr with
	| TCall(e1,args) ->
		call ctx e e1 args
	| TBinop(OpAssignOp op,e1,e2) when suspends e2 ->
		let e1 = place ctx true e1 in
		let e_new = value ctx (rebuild (TBinop(op,e1,e2))) in
		rebuild (TBinop(OpAssign,e1,e_new))
	| TBinop((OpAssign | OpAssignOp _) as op,e1,e2) ->
		let e1 = place ctx (suspends e2) e1 in
		rebuild (TBinop(op,e1,value ctx e2))
	| TBinop(op,e1,e2) ->
		let e1 = operand ctx (suspends e2) e1 in
		rebuild (TBinop(op,e1,value ctx e2))
	| TUnop((Increment | Decrement) as op,flag,e1) ->
		rebuild (TUnop(op,flag,place ctx false e1))
	| TArray _ ->
		place ctx false e
	| TArrayDecl el ->
		rebuild (TArrayDecl (operands ctx el))
	| TNew(c,tl,el) ->
		rebuild (TNew(c,tl,operands ctx el))
	| TObjectDecl fields ->
		let names,el = List.split fields in
		rebuild (TObjectDecl (List.combine names (operands ctx el)))
	| TUnop _ | TField _ | TCast _ | TEnumParameter _ | TEnumIndex _ ->
		map_expr (value ctx) e
	| TConst _ | TLocal _ | TTypeExpr _ | TIdent _ | TFunction _ | TBreak | TContinue
	| TBlock _ | TIf _ | TSwitch _ | TTry _ | TVar _ | TWhile _ | TFor _ | TReturn _ | TThrow _
	| TParenthesis _ | TMeta _ ->
		die ~p:e.epos "" __LOC__

and operand ctx suspends_later e =
	let e = value ctx e in
	if suspends_later then pin ctx e else e

and operands ctx el =
	let _,marked = List.fold_left (fun (suspends_later,acc) e ->
		suspends_later || suspends e,(suspends_later,e) :: acc
	) (false,[]) (List.rev el) in
	List.rev (List.fold_left (fun acc (suspends_later,e) -> operand ctx suspends_later e :: acc) [] marked)

(* Evaluates the object and the index of `e`, but does not read it. *)
and place ctx suspends_later e = match e.eexpr with
	| TField(e1,fa) ->
		{e with eexpr = TField(operand ctx suspends_later e1,fa)}
	| TArray(e1,e2) ->
		let e1 = operand ctx (suspends_later || suspends e2) e1 in
		{e with eexpr = TArray(e1,operand ctx suspends_later e2)}
	| TParenthesis _ | TMeta _ | TCast(_,None) ->
		map_expr (place ctx suspends_later) e
	| _ ->
		value ctx e

and call ctx e e_callee args =
	let suspends_later = List.exists suspends args in
	let call_to e_callee = {e with eexpr = TCall(e_callee,operands ctx args)} in
	let rec loop e1 = match e1.eexpr with
		| TParenthesis e2 | TMeta(_,e2) ->
			loop e2
		| TField(e2,fa) when suspends_later && is_dynamic fa e1.etype ->
			let e_target = operand ctx true e2 in
			let e_function = pin ctx {e1 with eexpr = TField(e_target,fa); etype = t_dynamic} in
			CoroFrame.apply ctx.machine.frame e_target e_function (operands ctx args) e.etype e.epos
		| TArray(e2,e3) when suspends_later && follow e2.etype == t_dynamic ->
			let e_target = operand ctx true e2 in
			let e_function = pin ctx {e1 with eexpr = TArray(e_target,value ctx e3); etype = t_dynamic} in
			CoroFrame.apply ctx.machine.frame e_target e_function (operands ctx args) e.etype e.epos
		| TCall({eexpr = TField(_,FStatic({cl_path = ["js"],"Syntax"},{cf_name = "field"}))} as e_field,[e2;e3]) when suspends_later ->
			let e_target = operand ctx true e2 in
			let e_function = pin ctx {e1 with eexpr = TCall(e_field,[e_target;value ctx e3])} in
			CoroFrame.apply ctx.machine.frame e_target e_function (operands ctx args) e.etype e.epos
		| TCall(e_inject,el) when suspends_later && injects_code e_inject ->
			(* The code can name a method, which a temporary would part from its object. *)
			call_to {e1 with eexpr = TCall(e_inject,List.rev (List.fold_left (fun acc e -> operand ctx true e :: acc) [] el))}
		| TCast(({eexpr = TCall _} as e2),None) when suspends_later ->
			loop e2
		| TField(_,fa) when not (suspends_later && is_reassignable fa) ->
			call_to (place ctx suspends_later e1)
		| TField(e2,FInstance(c,tl,({cf_kind = Method _} as cf))) ->
			call_to (operand ctx suspends_later {e1 with eexpr = TField(e2,FClosure(Some(c,tl),cf))})
		| _ ->
			call_to (operand ctx suspends_later e1)
	in
	loop e_callee

(* Statements *)

and run ctx destination e =
	if not (suspends e) then
		deliver ctx destination (keep ctx e)
	else match e.eexpr,destination with
		| TBlock el,_ ->
			run_block ctx destination el
		| (TParenthesis e1 | TMeta(_,e1)),_ | TCast(e1,None),Discard ->
			run ctx destination e1
		| TVar(v,eo),_ ->
			declare ctx v (Option.map (value ctx) eo) e.epos
		| TReturn (Some e1),_ when is_void e1 ->
			run ctx Discard e1;
			add ctx (CoroFrame.leave ctx.machine.frame None e.epos)
		| TReturn eo,_ ->
			add ctx (CoroFrame.leave ctx.machine.frame (Option.map (value ctx) eo) e.epos)
		| TThrow e1,_ ->
			add ctx {e with eexpr = TThrow (value ctx e1)}
		| TIf(e1,e2,eo),_ ->
			run_if ctx destination e1 e2 eo
		| TSwitch(e1,cases,eo),_ ->
			run_switch ctx destination e1 cases eo
		| TTry(e1,catches),_ ->
			run_try ctx destination e1 catches
		| TWhile(e1,e2,flag),_ ->
			run_while ctx e1 e2 flag
		| TFor(v,e1,e2),_ ->
			run ctx destination (Texpr.for_remap (basic ctx) v e1 e2 e.epos)
		| TCall(e1,args),_ when is_suspension args && (destination == Discard || is_void e) ->
			suspend ctx (call ctx e e1 args)
		| _ when is_void e ->
			add ctx (operation ctx e)
		| _ ->
			deliver ctx destination (value ctx e)

and run_block ctx destination el = match el with
	| [] ->
		()
	| [e] ->
		run ctx destination e
	| e :: el ->
		run ctx Discard e;
		run_block ctx destination el

(* A block that runs `eo` and then goes to `next`. The current block does not change. *)
and branch ctx destination next eo =
	let outer = ctx.machine.current in
	let block = create_block() in
	enter ctx block;
	Option.may (run ctx destination) eo;
	finish ctx (Goto next);
	enter ctx outer;
	block

and run_if ctx destination e_cond e_then eo_else =
	let e_cond = value ctx e_cond in
	let next = create_state ctx in
	let b_then = branch ctx destination next (Some e_then) in
	let b_else = branch ctx destination next eo_else in
	finish ctx (Branch(e_cond,b_then,b_else));
	enter ctx next.entry

and run_switch ctx destination e_subject cases eo_default =
	let e_subject = value ctx e_subject in
	let next = create_state ctx in
	let cases = List.map (fun (el,e) -> el,branch ctx destination next (Some e)) cases in
	let b_default = branch ctx destination next eo_default in
	finish ctx (Switch(e_subject,cases,b_default));
	enter ctx next.entry

and run_try ctx destination e_try catches =
	let handler = create_state ctx in
	let next = create_state ctx in
	let inner = {ctx with catch = Some handler} in
	continue_in ctx (create_state inner);
	run inner destination e_try;
	finish ctx (Goto next);
	enter ctx handler.entry;
	let catch (v,e) =
		(* The variable of a catch cannot be hoisted, but a copy of it can. *)
		let v_caught = alloc_var VGenerated v.v_name v.v_type v.v_pos in
		add_var_flag v_caught VCaught;
		remove_var_flag v VCaught;
		let e_copy = mk (TVar(v,Some (make_local v_caught v.v_pos))) (basic ctx).tvoid v.v_pos in
		v_caught,branch ctx destination next (Some {e with eexpr = TBlock [e_copy;e]})
	in
	finish ctx (Catch (List.map catch catches));
	enter ctx next.entry

and run_while ctx e_cond e_body flag =
	let test = create_state ~starts_loop:true ctx in
	let next = create_state ctx in
	let inner = {ctx with loop = Some {on_break = next; on_continue = test}} in
	let run_test b_body =
		let e_cond = value inner e_cond in
		finish ctx (Branch(e_cond,b_body,jump_to next))
	in
	begin match flag with
		| NormalWhile ->
			continue_in ctx test;
			run_test (branch inner Discard test (Some e_body))
		| DoWhile ->
			let body = create_state inner in
			continue_in ctx body;
			run inner Discard e_body;
			continue_in ctx test;
			run_test (jump_to body)
	end;
	enter ctx next.entry

(* The states of the body `e`, the initial one first. *)
let split frame e =
	let machine = {frame = frame; states = DynArray.create(); current = create_block()} in
	let ctx = {machine = machine; loop = None; catch = None} in
	enter ctx (create_state ctx).entry;
	run ctx Discard e;
	DynArray.to_list machine.states
