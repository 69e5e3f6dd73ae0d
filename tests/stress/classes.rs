//! Classes whose instances threads share, raise, tie into cycles and drop.

use std::sync::Arc;

use python_capi::{Exception, Handle, Instance, Object, Python, Result, Traverse};

pub struct Account {
    /// Each deposit adds to both, so they differ only inside an exclusive borrow.
    sides: [u32; 2],
    link: Option<Handle>,
    census: Arc<[u8]>,
}

impl Account {
    pub fn new(census: Arc<[u8]>) -> Self {
        Self {
            sides: [0; 2],
            link: None,
            census,
        }
    }
}

#[python_capi::class(traverse(link), subclass)]
impl Account {
    fn deposit(&mut self, py: Python<'_>, callback: Object<'_>) -> Result<()> {
        let amount: u32 = callback.call((1,))?.extract()?;
        self.sides[0] += amount;
        py.detach(std::thread::yield_now);
        self.sides[1] += amount;
        Ok(())
    }

    fn link(&mut self, link: Handle) {
        self.link = Some(link);
    }

    #[python(get)]
    fn is_balanced(&self) -> bool {
        self.sides[0] == self.sides[1]
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        assert!(self.is_balanced() && self.census.len() == 3);
    }
}

#[derive(Traverse)]
pub enum Partner {
    Nobody,
    Account(Instance<Account>),
}

pub struct Joint {
    pub partner: Partner,
    pub memory: Arc<[u8]>,
}

#[python_capi::class(extends = Account, dict, traverse(partner))]
impl Joint {
    fn join(&mut self, partner: Instance<Account>) {
        self.partner = Partner::Account(partner);
    }

    fn __buffer__<'py>(&self, py: Python<'py>, _flags: i32) -> Result<Object<'py>> {
        py.lend(Arc::clone(&self.memory))
    }
}

/// No method of this one lets another thread run, so none may meet a borrow.
pub struct Till {
    pub coins: usize,
    pub _census: Arc<[u8]>,
}

#[python_capi::class(eq)]
impl Till {
    fn __len__(&self) -> usize {
        self.coins
    }

    fn swap(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.coins, &mut other.coins);
    }

    fn swap_with_handle(&mut self, py: Python<'_>, other: Instance<Self>) -> Result<()> {
        other.with_borrow_mut(py, |other| self.swap(other))
    }
}

impl PartialEq for Till {
    fn eq(&self, other: &Self) -> bool {
        self.coins == other.coins
    }
}

pub struct Overdrawn {
    pub account: Handle,
    pub _census: Arc<[u8]>,
}

#[python_capi::class(extends = Exception::ValueError, frozen, get(account), traverse(account))]
impl Overdrawn {}
