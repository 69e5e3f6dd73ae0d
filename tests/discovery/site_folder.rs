//! A folder whose `.pth` files take effect.

use python_capi::Python;

use crate::setup::*;
use crate::support::{self, python};

#[test]
fn it_is_added_as_site_adds_it() {
    support::in_fresh_process(|| {
        let folder = tempfile::tempdir().unwrap();
        let [site, plain] = ["site", "plain"].map(|name| folder.path().join(name));
        for (folder, mark) in [(&site, "site"), (&plain, "plain")] {
            write(&folder.join("more").join("inner.py"), "");
            let lines = format!("# ours\r\nmore\r\ngone\r\nimport sys; sys.mark = '{mark}'\r\n");
            write(&folder.join("extra.pth"), lines);
        }
        let report = "repr((sys.path[-2:], sys.mark, __import__('inner').__file__))";
        let twin = format!("import site, sys; site.addsitedir(sys.argv[1]); print({report})");
        let expected = printed(python().command().args(["-c", &twin]).arg(&site));

        let builder = Python::builder().site_folder(&site).sys_path(&plain);
        builder.start().unwrap();
        let found = Python::attach(|py| {
            py.run("import sys")?;
            py.eval(report)?.extract::<String>()
        });
        assert_eq!(found.unwrap(), expected);
    });
}
