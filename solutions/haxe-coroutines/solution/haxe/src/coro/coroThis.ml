(* The body of a coroutine becomes a closure, and a closure has neither `this` nor `super`. *)

open Globals
open Ast
open Type
open Texpr.Builder

let return_or_run e =
	if ExtType.is_void (follow e.etype) then e else mk_return e

(* Adds a method to `c` that makes the call `super.method(args)`, and calls that one instead. *)
let bridge_super_call basic c e_this e e_method args =
	let p = e.epos in
	let forward e_arg = match e_arg.eexpr with
		| TUnop(Spread,flag,e_rest) ->
			let v = alloc_var VGenerated "rest" e_rest.etype p in
			v,{e_arg with eexpr = TUnop(Spread,flag,make_local v p)}
		| _ ->
			(* A parameter of type `Rest` would collect the arguments a second time. *)
			let v = alloc_var VGenerated "arg" (if ExtType.is_rest (follow e_arg.etype) then t_dynamic else e_arg.etype) p in
			v,{e_arg with eexpr = TLocal v}
	in
	let vars,forwarded = List.split (List.map forward args) in
	let tf = {
		tf_args = List.map (fun v -> v,None) vars;
		tf_type = e.etype;
		tf_expr = mk (TBlock [return_or_run {e with eexpr = TCall(e_method,forwarded)}]) basic.tvoid p;
	} in
	let t = tfun (List.map (fun v -> v.v_type) vars) e.etype in
	(* The depth keeps a subclass from overriding the bridge with one of its own. *)
	let rec depth c = Option.map_default (fun (c_super,_) -> depth c_super + 1) 0 c.cl_super in
	let name = Printf.sprintf "_hx_super_%i_%i" (depth c) (List.length c.cl_ordered_fields) in
	let cf = mk_field ~public:false name t p null_pos in
	cf.cf_kind <- Method MethNormal;
	cf.cf_meta <- [Meta.CompilerGenerated,[],null_pos;Meta.NoCompletion,[],null_pos];
	cf.cf_expr <- Some (mk (TFunction tf) t p);
	TClass.add_field c cf;
	let e_bridge = mk (TField(e_this,FInstance(c,extract_param_types c.cl_params,cf))) t e_method.epos in
	{e with eexpr = TCall(e_bridge,args)}

(* Returns the declarations that go before the closure, and the body `e` for use inside of it. *)
let capture basic c e =
	let v_this = lazy (
		let v = alloc_var VGenerated "_hx_this" (TInst(c,extract_param_types c.cl_params)) e.epos in
		add_var_flag v VFinal;
		v
	) in
	let rec loop e = match e.eexpr with
		| TFunction _ ->
			e
		| TConst TThis ->
			{e with eexpr = TLocal (Lazy.force v_this)}
		| TCall({eexpr = TField({eexpr = TConst TSuper},_)} as e_method,args) ->
			bridge_super_call basic c (make_local (Lazy.force v_this) e.epos) e e_method (List.map loop args)
		| TConst TSuper ->
			(* What is left is access to a variable, which a subclass cannot override. *)
			{e with eexpr = TLocal (Lazy.force v_this)}
		| _ ->
			map_expr loop e
	in
	let e = loop e in
	if Lazy.is_val v_this then begin
		let v = Lazy.force v_this in
		[mk (TVar(v,Some (mk (TConst TThis) v.v_type e.epos))) basic.tvoid e.epos],e
	end else
		[],e
