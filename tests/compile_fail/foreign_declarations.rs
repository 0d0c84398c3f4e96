use parlane::foreign_kernel;

foreign_kernel! { extern { fn safe() {} } }
foreign_kernel! { unsafe extern { fn racing(v: &mut [f32]) {} } }
foreign_kernel! { unsafe extern { fn strings<T = [f32, String]>(v: &mut T) {} } }
foreign_kernel! { unsafe extern { fn metal() { metal: "x" } } }

fn keep(_: &'static mut [f32]) {}
foreign_kernel! { unsafe extern { fn escaping(v: &mut f32) { wide: keep } } }

fn main() {}
