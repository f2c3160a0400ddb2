let both (id : 'a. 'a -> 'a) = (id 1, id true)
let pair = both succ (* rejected *)
