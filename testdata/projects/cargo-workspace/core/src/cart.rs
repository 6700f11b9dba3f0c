#[cfg(test)]
mod tests {
    macro_rules! case {
        ($name:ident) => {
            #[test]
            fn $name() {}
        };
    }

    case!(from_a_macro);

    #[test]
    #[should_panic(expected = "empty")]
    fn refuses() {
        panic!("the cart is empty");
    }

    #[test]
    #[ignore]
    fn ignored() {}
}
