fn main() {
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made", "by the build").unwrap();
    println!("cargo:rustc-env=FROM_BUILD=yes");
}
