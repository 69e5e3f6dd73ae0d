//! An environment is made once, and never used half-made.

mod once {
    use std::{fs, thread};

    use crate::setup::*;
    use crate::user::{INTERRUPTED, Installer, User, prepared};

    #[test]
    fn two_programs_at_once_make_one() {
        let Some(user) = User::plain() else { return };
        let steps = [("meet at", "met"), ("run", "")];
        let [one, other] = thread::scope(|scope| {
            let start = || scope.spawn(|| prepared(&mut user.program(&steps)));
            [start(), start()].map(|thread| thread.join().unwrap())
        });
        assert_eq!(one.executable, other.executable);
        assert_ne!(one.was_made, other.was_made);
        assert_eq!(user.environments(), 1);
    }

    #[test]
    fn one_that_was_interrupted_is_made_again() {
        let Some(user) = User::with(Installer::Uv) else {
            return;
        };
        // The venv exists by then, and uv may go on without its parent.
        let steps = [("require", "beta"), ("exit at", "Resolved")];
        outcome(&mut user.program(&steps), INTERRUPTED);
        let steps = [("require", "beta"), ("run", "import alpha, beta")];
        assert!(prepared(&mut user.program(&steps)).was_made);
    }

    #[test]
    fn what_an_interruption_left_is_removed_and_a_damaged_one_is_not_used() {
        let Some(user) = User::plain() else { return };
        outcome(&mut user.program(&[("exit at", "Making")]), INTERRUPTED);
        assert_eq!(user.environments(), 1);
        let first = prepared(&mut user.program(&[]));
        assert_eq!((first.was_made, user.environments()), (true, 1));
        fs::remove_file(prefix_of(&first.executable).join("pyvenv.cfg")).unwrap();
        assert!(prepared(&mut user.program(&[])).was_made);
    }

    #[test]
    fn other_requirements_get_another_and_their_order_does_not_count() {
        let Some(user) = User::with(Installer::Uv) else {
            return;
        };
        let made = |requirements: &[&str], version: u8| {
            let code = format!("import alpha; assert alpha.VERSION == {version}");
            let mut steps = Vec::from_iter(requirements.iter().map(|&it| ("require", it)));
            steps.push(("run", &code));
            prepared(&mut user.program(&steps)).was_made
        };
        assert!(made(&["alpha"], 2) && made(&["alpha", "beta"], 1));
        assert!(!made(&["beta", "alpha", "beta"], 1) && !made(&["alpha"], 2));
    }

    #[test]
    fn the_program_may_name_the_folder() {
        let Some(user) = User::plain() else { return };
        let found = prepared(&mut user.program(&[("cache", "ours")])).executable;
        let ours = user.at("ours").canonicalize().unwrap();
        let venv = prefix_of(&found).canonicalize().unwrap();
        assert!(found.is_absolute() && venv.starts_with(ours));
        let message = error(&mut user.program(&[("cache", "pip.conf")]));
        assert_contains(&message, &["cannot write", "pip.conf", "remedy: "]);
    }
}
