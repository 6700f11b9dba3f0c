fn main() {
    print!("{}", shop_core::price());
}

#[test]
fn shared() {}
