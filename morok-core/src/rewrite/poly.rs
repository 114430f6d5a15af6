//! Indices as polynomials: sums of products of atoms, with constant coefficients.

use crate::ir::{Id, Ir, Op};
use crate::scalar::Alu;

/// How many nodes one polynomial may be read from. Larger formulas are left as they are.
const FUEL: u32 = 256;
const MAX_TERMS: usize = 24;
const MAX_DEGREE: usize = 8;

/// A scalar index in normal form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Poly {
    /// Each product of atoms with its coefficient, which is not zero, in the order of their ids.
    pub terms: Vec<(Id, i64)>,
    /// The constant term.
    pub constant: i64,
}

impl Poly {
    /// Reads a node, unless it is too large or a coefficient overflows.
    pub fn of(ir: &mut Ir, id: Id) -> Option<Self> {
        Self::sum(ir, &[(id, 1)])
    }

    /// Reads `a - b`.
    pub fn difference(ir: &mut Ir, a: Id, b: Id) -> Option<Self> {
        Self::sum(ir, &[(a, 1), (b, -1)])
    }

    /// The quotient by a constant or a product, if that divides every term.
    pub fn exact_quotient(&self, ir: &mut Ir, divisor: Id) -> Option<Id> {
        let by = Self::of(ir, divisor)?;
        let (factors, scale) = match by.terms[..] {
            [] => (Vec::new(), by.constant),
            [(product, scale)] if by.constant == 0 && self.constant == 0 => (Self::atoms(ir, product), scale),
            _ => return None,
        };
        let divided = |coefficient: i64| (coefficient.checked_rem(scale)? == 0).then(|| coefficient / scale);
        let mut quotient = Self { terms: Vec::new(), constant: divided(self.constant)? };
        for &(product, coefficient) in &self.terms {
            let mut atoms = Self::atoms(ir, product);
            for factor in &factors {
                atoms.remove(atoms.iter().position(|atom| atom == factor)?);
            }
            match Self::monomial(ir, atoms) {
                Some(rest) => quotient.add_term(rest, divided(coefficient)?)?,
                None => quotient.constant = divided(coefficient)?,
            }
        }
        Some(quotient.node(ir))
    }

    fn sum(ir: &mut Ir, parts: &[(Id, i64)]) -> Option<Self> {
        let (mut poly, mut fuel) = (Self::default(), FUEL);
        for &(id, scale) in parts {
            poly.read(ir, id, scale, &mut fuel)?;
        }
        (poly.terms.len() <= MAX_TERMS).then_some(poly)
    }

    fn read(&mut self, ir: &mut Ir, id: Id, scale: i64, fuel: &mut u32) -> Option<()> {
        *fuel = fuel.checked_sub(1)?;
        let node = &ir[id];
        match node.op {
            Op::Const(bits) => {
                self.constant = self.constant.checked_add((bits as i64).checked_mul(scale)?)?
            }
            Op::Alu(Alu::Neg) => self.read(ir, node.src[0], scale.checked_neg()?, fuel)?,
            Op::Alu(alu @ (Alu::Add | Alu::Sub)) => {
                let (a, b) = (node.src[0], node.src[1]);
                self.read(ir, a, scale, fuel)?;
                self.read(ir, b, if let Alu::Add = alu { scale } else { scale.checked_neg()? }, fuel)?;
            }
            Op::Alu(Alu::Mul) => {
                let (a, b) = (node.src[0], node.src[1]);
                if let Op::Const(bits) = ir[b].op {
                    return self.read(ir, a, scale.checked_mul(bits as i64)?, fuel);
                }
                let (mut left, mut right) = (Self::default(), Self::default());
                left.read(ir, a, scale, fuel)?;
                right.read(ir, b, 1, fuel)?;
                self.add_product(ir, &left, &right)?;
            }
            _ => self.add_term(id, scale)?,
        }
        Some(())
    }

    fn add_product(&mut self, ir: &mut Ir, a: &Self, b: &Self) -> Option<()> {
        if a.terms.len() * b.terms.len() > MAX_TERMS {
            return None;
        }
        self.constant = self.constant.checked_add(a.constant.checked_mul(b.constant)?)?;
        for &(right, y) in &b.terms {
            self.add_term(right, y.checked_mul(a.constant)?)?;
        }
        for &(left, x) in &a.terms {
            self.add_term(left, x.checked_mul(b.constant)?)?;
            for &(right, y) in &b.terms {
                let atoms = [Self::atoms(ir, left), Self::atoms(ir, right)].concat();
                let product =
                    if atoms.len() <= MAX_DEGREE { Self::monomial(ir, atoms)? } else { return None };
                self.add_term(product, x.checked_mul(y)?)?;
            }
        }
        Some(())
    }

    /// Adds a multiple of a product of atoms.
    pub fn add_term(&mut self, product: Id, coefficient: i64) -> Option<()> {
        let (terms, mut at) = (&mut self.terms[..], 0);
        while at < terms.len() && terms[at].0.0 < product.0 {
            at += 1;
        }
        if at < terms.len() && terms[at].0.0 == product.0 {
            terms[at].1 = terms[at].1.checked_add(coefficient)?;
            if terms[at].1 == 0 {
                self.terms.remove(at);
            }
        } else if coefficient != 0 {
            self.terms.insert(at, (product, coefficient));
        }
        Some(())
    }

    /// The coefficient of a product of atoms.
    pub fn coefficient(&self, product: Id) -> i64 {
        self.terms.iter().find(|term| term.0 == product).map_or(0, |term| term.1)
    }

    /// The factors of a product of atoms.
    pub(super) fn atoms(ir: &Ir, mut product: Id) -> Vec<Id> {
        let mut atoms = Vec::new();
        while let Some((rest, last)) = ir.as_binary(product, Alu::Mul) {
            atoms.push(last);
            product = rest;
        }
        atoms.push(product);
        atoms
    }

    /// The product of atoms, if there are any.
    fn monomial(ir: &mut Ir, mut atoms: Vec<Id>) -> Option<Id> {
        atoms.sort_unstable();
        atoms.into_iter().reduce(|product, atom| ir.mul(product, atom))
    }

    /// The terms that `take` accepts, each divided by `divisor`, and the others with the constant.
    pub(super) fn split(&self, divisor: i64, take: impl Fn(i64) -> bool) -> (Self, Self) {
        let (taken, rest): (Vec<_>, Vec<_>) = self.terms.iter().partition(|term| take(term.1));
        let terms = taken
            .into_iter()
            .map(|(product, coefficient)| (product, coefficient.wrapping_div(divisor)))
            .collect();
        (Self { terms, constant: 0 }, Self { terms: rest, constant: self.constant })
    }

    /// The node: a flat sum, with the constant last, so that neighbouring places share all the rest.
    pub fn node(&self, ir: &mut Ir) -> Id {
        let mut sum = None;
        for &(product, coefficient) in &self.terms {
            let term = if coefficient == 1 { product } else { ir.mul(product, coefficient) };
            sum = Some(match sum {
                Some(sum) => ir.add(sum, term),
                None => term,
            });
        }
        match sum {
            Some(sum) if self.constant == 0 => sum,
            Some(sum) => ir.add(sum, self.constant),
            None => ir.int(self.constant),
        }
    }
}
