(*
	The types of coroutines.

	A coroutine is a function with one more parameter, of type `haxe.coro.Caller`, which user code neither declares nor
	passes. Generics, variance, overriding, interfaces, inlining and `bind` therefore need no rules of their own, and a
	coroutine does not unify with the ordinary function that it looks like.

	The parameter comes last, because static extensions and abstracts claim the first. Only a rest parameter follows it.
*)

open Globals
open Ast
open Type
open Typecore
open Error

let meta = Meta.Custom ":coroutine"

let pack = ["haxe";"coro"]

let caller_path = pack,"Caller"

(* The runtime's primitives declare their caller under another name, which keeps them from being transformed. *)
let caller_name = "_hx_caller"

(* This does not follow `t`, because it is asked about every argument of every call. *)
let is_caller t = match t with
	| TAbstract({a_path = (["haxe";"coro"],"Caller")},_) -> true
	| _ -> false

let has_caller args =
	List.exists (fun (_,_,t) -> is_caller t) args

let without_caller args =
	List.filter (fun (_,_,t) -> not (is_caller t)) args

(* The function type `t` as its declaration shows it. *)
let visible t = match t with
	| TFun(args,ret) when has_caller args -> TFun(without_caller args,ret)
	| _ -> t

let is_coroutine t = match follow t with
	| TFun(args,_) -> has_caller args
	| _ -> false

(* Inlining one would leave no call at which to suspend. *)
let is_primitive t = match follow t with
	| TFun(args,_) -> List.exists (fun (name,_,t) -> is_caller t && name <> caller_name) args
	| _ -> false

let is_expected with_type = match with_type with
	| WithType.WithType(t,_) ->
		begin match follow t with
			| TAbstract(a,tl) ->
				let sources = List.map (apply_params a.a_params tl) (a.a_from @ List.map fst a.a_from_field) in
				let functions = List.filter (fun t -> match follow t with TFun _ -> true | _ -> false) sources in
				List.exists is_coroutine functions && List.for_all is_coroutine functions
			| t ->
				is_coroutine t
		end
	| _ ->
		false

(* The type of the elements, if `t` is an iterator whose `hasNext` or `next` is a coroutine. *)
let iterated_type t =
	let field name = match follow t with
		| TInst(c,tl) -> let _,t,_ = class_field c tl name in apply_params c.cl_params tl t
		| TAnon an -> (PMap.find name an.a_fields).cf_type
		| _ -> raise Not_found
	in
	try
		let t_has_next = field "hasNext" in
		match follow (field "next") with
		| TFun(args,ret) when has_caller args || is_coroutine t_has_next -> Some ret
		| _ -> None
	with Not_found ->
		None

let insert_caller is_rest caller args = match List.rev args with
	| last :: others when is_rest last -> List.rev (last :: caller :: others)
	| _ -> args @ [caller]

(* Turns the declaration of a function into that of a coroutine. *)
let declare fd p =
	let is_rest (_,_,_,hint,_) = match hint with
		| Some (CTPath {tpackage = [] | ["haxe"] | ["haxe";"extern"]; tname = "Rest"},_) -> true
		| _ -> false
	in
	if List.exists (fun ((name,_),_,_,_,_) -> name = caller_name) fd.f_args then
		fd
	else begin
		let p = {p with pmax = p.pmin} in
		let caller = (caller_name,p),false,[],Some (CTPath (mk_type_path caller_path),null_pos),None in
		{fd with f_args = insert_caller is_rest caller fd.f_args}
	end

let rec declare_local (e,p) = match e with
	| EFunction(kind,fd) -> EFunction(kind,declare fd p),p
	| EParenthesis e1 -> EParenthesis (declare_local e1),p
	| EMeta((Meta.Inline,_,_),(EFunction(FKNamed(name,_),fd),p)) -> EFunction(FKNamed(name,true),declare fd p),p
	| EMeta(m,e1) -> EMeta(m,declare_local e1),p
	| EDisplay(e1,dk) -> EDisplay(declare_local e1,dk),p
	| _ -> typing_error "Function expected after @:coroutine" p

(* Some fields are called from code that the typer never sees, and that cannot suspend. *)
let check_field f =
	let reject what = typing_error (what ^ " cannot be a coroutine") (pos f.cff_name) in
	begin match fst f.cff_name with
		| "new" | "_new" -> reject "A constructor"
		| "__init__" | "toString" as name -> reject name
		| _ -> ()
	end;
	if List.mem_assoc AMacro f.cff_access then reject "A macro"

let declare_field f =
	if not (Meta.has meta f.cff_meta) then
		f
	else match f.cff_kind with
		| FFun fd ->
			check_field f;
			(* Whatever the body does, a call starts it, and so must not be dropped or moved. *)
			let impure = Meta.Pure,[EConst (Ident "false"),null_pos],null_pos in
			let others = List.filter (fun (m,_,_) -> m <> Meta.Pure) f.cff_meta in
			{f with cff_kind = FFun (declare fd (pos f.cff_name)); cff_meta = impure :: others}
		| FVar _ | FProp _ ->
			typing_error "@:coroutine is only allowed on functions, use the type haxe.coro.Coroutine for a variable" (pos f.cff_name)

(* The typedef is what `import haxe.coro.Coroutine as Alias` makes. *)
let is_coroutine_decl mt = match mt with
	| TClassDecl c | TTypeDecl {t_type = TInst(c,_)} ->
		begin match c.cl_path with
			| ["haxe";"coro"],"Coroutine" -> true
			| _ -> false
		end
	| _ ->
		false

(* The type that `Coroutine<t>` stands for. *)
let coroutine_type ctx t_caller t p =
	let is_rest (_,_,t) = match t with
		| TAbstract({a_path = (["haxe"],"Rest")},_) | TType({t_path = (["haxe";"extern"],"Rest")},_) -> true
		| _ -> false
	in
	let convert t = match follow t with
		| TFun(args,ret) when not (has_caller args) -> TFun(insert_caller is_rest (caller_name,false,t_caller) args,ret)
		| _ -> typing_error "The parameter of Coroutine must be an ordinary function type" p
	in
	match t with
	| TFun _ ->
		convert t
	| _ ->
		(* A typedef might not be loaded yet. *)
		TLazy (exc_protect ctx (fun r ->
			r := lazy_processing (fun () -> t);
			convert t
		) "coroutine_type")

(* The hidden argument for a call at `p`, if the function that is being typed is a coroutine. *)
let find_caller ctx p =
	try Some (Texpr.Builder.make_local (PMap.find caller_name ctx.locals) p)
	with Not_found -> None

let outside_message = "A coroutine can only be called from a coroutine"

(* Completes the arguments of a call that the compiler makes itself, as for an operator or an implicit cast. *)
let supply_caller ctx t args p =
	if not (ctx.allow_transform && is_coroutine t) || List.exists (fun e -> is_caller (follow e.etype)) args then
		args
	else match find_caller ctx p with
		| Some e -> args @ [e]
		| None -> typing_error outside_message p
