(*
	A coroutine needs no frame if nothing of it runs after a suspension: it has none, or only returns the result of a
	primitive. It then runs within its caller's step. It calls no other coroutine, so the native stack stays bounded.
*)

open Type

let is_primitive_call e = match e.eexpr with
	| TCall({eexpr = TField(_,FStatic(_,cf))},args) ->
		CoroSignature.is_primitive cf.cf_type && not (List.exists CoroSplit.suspends args)
	| _ ->
		false

let rec needs_frame e = match e.eexpr with
	| TReturn (Some e1) when is_primitive_call e1 -> false
	| TCall(_,args) when CoroSplit.is_suspension args -> true
	| TTry _ -> CoroSplit.suspends e
	| TFunction _ -> false
	| _ -> check_expr needs_frame e

let rec transform frame e_caller e = match e.eexpr with
	| TFunction _ ->
		e
	| TReturn (Some e1) when not (is_primitive_call e1 || CoroSplit.is_void e1) ->
		{e with eexpr = TReturn (Some (CoroFrame.give frame (transform frame e_caller e1) e_caller e.epos))}
	| _ ->
		map_expr (transform frame e_caller) e
