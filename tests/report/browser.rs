//! The pages in a real browser.

use std::process::Command;

use crate::fixture::{HOSTILE, journal, stream};
use crate::support::{Ended, Sandbox};

/// Opens pages at a phone's width and a desktop's, and notes what is wrong with them.
const INSPECTOR: &str = r#"<body><script>
for (const folder of location.hash.slice(1).split(",")) for (const width of [340, 1100]) {
  const frame = Object.assign(document.createElement("iframe"), {src: folder + "/report.html", width});
  frame.onload = () => {
    const page = frame.contentDocument, faults = [], charts = [...page.querySelectorAll(".chart")];
    if (page.documentElement.scrollWidth > width) faults.push("too wide");
    if (page.querySelector("script, img")) faults.push("markup");
    if (!charts.length) faults.push("no chart");
    for (const chart of charts) for (const label of chart.querySelectorAll("text:not(:empty)")) {
      const [outer, inner] = [chart, label].map(part => part.getBoundingClientRect());
      if (inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.bottom > outer.bottom + 1)
        faults.push("cut off: " + label.textContent);
    }
    document.body.append(`(${folder} ${width}: ${faults.join(", ") || "fine"})`);
  };
  document.body.append(frame);
}
</script>"#;

fn inspect(sandbox: &Sandbox, folders: &str) -> Ended {
    sandbox.write("inspector.html", INSPECTOR);
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update \
        --allow-file-access-from-files --enable-logging=stderr --dump-dom";
    let mut chromium = Command::new("chromium");
    // SAFETY: geteuid only reads the process's own user.
    chromium.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
    chromium.args(flags.split_whitespace());
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    chromium.arg(format!("file://{}#{folders}", sandbox.path("inspector.html").display()));
    chromium.output().unwrap().into()
}

#[test]
#[ignore = "needs chromium"]
fn pages_fit_and_leave_the_console_empty() {
    let sandbox = Sandbox::new();
    sandbox.write("plain/journal.jsonl", journal(300, 14, "name"));
    sandbox
        .write("hostile/journal.jsonl", journal(100, 2, &(HOSTILE.to_owned() + &"W".repeat(300))));
    sandbox.write("online/stream.jsonl", stream(1000, HOSTILE));
    let folders = ["plain", "hostile", "online"];
    let pages = folders.map(|folder| sandbox.report(folder));
    let seen = inspect(&sandbox, &folders.join(","));
    assert_eq!(seen.stdout.matches(": fine)").count(), 6, "{}", seen.stdout);
    assert!(!seen.stderr.contains("CONSOLE"), "{}", seen.stderr);

    // The same inspection finds faults where there are some.
    let broken =
        pages[0].replace("<main>", r#"<main><img src="a.png"><p style="width: 900px">wide"#);
    sandbox.write("broken/report.html", broken);
    let seen = inspect(&sandbox, "broken");
    assert!(seen.stdout.contains("(broken 340: too wide, markup)"), "{}", seen.stdout);
    assert!(seen.stderr.contains("CONSOLE"), "{}", seen.stderr);
}
