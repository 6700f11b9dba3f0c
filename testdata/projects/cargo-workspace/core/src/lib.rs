mod cart;

/// ```
/// assert_eq!(shop_core::price(), 3);
/// ```
pub fn price() -> u32 {
    3
}

#[test]
fn shared() {}

#[test]
fn has_what_cargo_gives() {
    use std::{env, fs};
    assert_eq!(env::current_dir().unwrap().to_str(), Some(env!("CARGO_MANIFEST_DIR")));
    assert_eq!(env::var("CARGO_PKG_NAME").unwrap(), "shop-core");
    assert_eq!(env::var("FROM_BUILD").unwrap(), "yes");
    assert_eq!(fs::read_to_string(concat!(env!("OUT_DIR"), "/made")).unwrap(), "by the build");
    assert!(!env::var("LD_PRELOAD").unwrap_or_default().contains("repro"));
}

#[cfg(feature = "slow")]
#[test]
fn needs_a_feature() {}
