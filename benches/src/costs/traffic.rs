use crate::{races, verdict};

pub fn traffic() {
    println!("| Bytes for each entity | Ours | bevy_replicon | Ours / theirs | Target | Result |");
    println!("|---|--:|--:|--:|--:|---|");
    for row in races::traffic() {
        let ratio = row.ours / row.theirs;
        println!(
            "| {} | {:.2} | {:.2} | {ratio:.3} | {} | {} |",
            row.name,
            row.ours,
            row.theirs,
            row.target,
            verdict(ratio, row.target)
        );
    }
}
