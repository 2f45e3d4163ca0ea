//! tool = "naga's front end"
//! summary = "An array of an alias is not the same type as an array of what it names."
//! rule = "An alias is another name for the same type."
//! workaround = "Spell the element's type in one way."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! needs = ["alias"]
//! message = "expected , found"
alias Word = u32;
fn first(a: array<u32, 2>) -> u32 { return a[0]; }
fn test(n: u32) -> u32 { return first(array<Word, 2>(n, n)); }
