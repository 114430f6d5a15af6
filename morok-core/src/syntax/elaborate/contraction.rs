//! `matmul` and `einsum`.

use super::Elaborator;
use super::element::Domain;
use super::value::{Array, Value, all};
use crate::graph::{Composite, Contraction, NodeId, Size};
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::{Checked, Site, counted, with_help};

/// Stands for `...` among the letters of a term.
const ELLIPSIS: char = '…';

/// The terms of an `einsum` specification, and that of its result.
fn parse_einsum(text: &str) -> Result<(Vec<Vec<char>>, Vec<char>), String> {
    let text: String = text.split_whitespace().collect();
    let (inputs, output) =
        text.split_once("->").map_or((&text[..], None), |(inputs, output)| (inputs, Some(output)));
    let term = |text: &str| {
        let stray = text.replacen("...", "", 1).chars().find(|letter| !letter.is_ascii_alphabetic());
        match stray {
            Some(stray) => Err(format!("`{stray}` cannot name an axis: use letters, as in \"ik,kj->ij\"")),
            None => Ok(text.replace("...", &ELLIPSIS.to_string()).chars().collect::<Vec<char>>()),
        }
    };
    let terms = inputs.split(',').map(term).collect::<Result<Vec<_>, _>>()?;
    let mut letters = terms.concat();
    let Some(output) = output.map(term).transpose()? else {
        // As in NumPy: the broadcast axes, then the letters that appear once, in alphabetical order.
        letters.sort_unstable();
        let once = letters
            .chunk_by(|a, b| a == b)
            .filter(|run| run.len() == 1 && run[0] != ELLIPSIS)
            .map(|run| run[0]);
        return Ok((terms, [ELLIPSIS].into_iter().chain(once).collect()));
    };
    for (n, letter) in output.iter().enumerate().filter(|(_, letter)| **letter != ELLIPSIS) {
        if output[..n].contains(letter) {
            return Err(format!("`{letter}` appears twice in the result"));
        } else if !letters.contains(letter) {
            return Err(format!("`{letter}` is in the result, but in no operand"));
        }
    }
    Ok((terms, output))
}

impl<'a> Elaborator<'a> {
    /// NumPy's rules: a vector is a row on the left and a column on the right, and leading axes broadcast.
    pub(super) fn matmul(&mut self, a: Array, site: Site, method: &'a Method) -> Checked<Array> {
        let [arg] = self.exactly(method, "a.matmul(b)")?;
        let b = self.array(&arg)?;
        self.same_type([(a, site), (b, arg.site)], "multiply")?;
        self.expect_domain(a.ty, Domain::Number, "matmul", method.site)?;
        let (left, right) = (self.shape(a).to_vec(), self.shape(b).to_vec());
        if left.is_empty() || right.is_empty() {
            let site = if left.is_empty() { site } else { arg.site };
            return Err(self
                .report(site, with_help("`matmul` needs tensors, but this is a scalar", "scale with `*`")));
        }
        let [(batch_a, matrix_a), (batch_b, matrix_b)] =
            [&left, &right].map(|shape| shape.split_at(shape.len().saturating_sub(2)));
        let (inner_a, inner_b) = (&left[left.len() - 1], &matrix_b[0]);
        let names = [a, b].map(|array| self.describe(array.node));
        let problem = format!(
            "cannot multiply shapes {} and {}",
            self.builder.show_shape(&left),
            self.builder.show_shape(&right)
        );
        let message = |_: &_| {
            format!(
                "cannot multiply {} and {}: axis {} has the size {{0}}, but axis {} has {{1}}",
                names[0],
                names[1],
                left.len() - 1,
                batch_b.len()
            )
        };
        if !self.builder.agree(inner_a, inner_b, message) {
            let mut message = format!(
                "{problem}: the inner sizes {} and {} differ",
                self.builder.show(inner_a),
                self.builder.show(inner_b)
            );
            if matrix_b.last() == Some(inner_a) || matrix_a.first() == Some(inner_b) {
                let side = if matrix_b.last() == Some(inner_a) { "second" } else { "first" };
                message = with_help(message, format!("`.t()` on the {side} would make them fit"));
            }
            return Err(self.misfit(arg.site, message));
        }
        let mut sizes = self
            .join(batch_a, batch_b, "multiply", &names)
            .map_err(|axis| self.misfit(arg.site, format!("{problem}: axis {axis} differs")))?;
        let batch = sizes.len();
        let (rows, columns) = (&matrix_a[..matrix_a.len() - 1], &matrix_b[1..]);
        sizes.extend([rows, columns, std::slice::from_ref(inner_a)].concat());
        let inner = sizes.len() - 1;
        let operands = vec![
            (batch - batch_a.len()..batch + rows.len()).chain([inner]).collect(),
            (batch - batch_b.len()..batch).chain([inner]).chain(batch + rows.len()..inner).collect(),
        ];
        self.note_product(a.ty);
        let contraction = Contraction { sizes, operands, result: (0..inner).collect() };
        Ok(self.total(&[a, b], &|builder, nodes| {
            builder.composite(Composite::Contract(contraction.clone()), nodes)
        }))
    }

    pub(super) fn einsum(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        self.arity(call, 2..=usize::MAX, "einsum(\"ik,kj->ij\", a, b)")?;
        let mut args = self.args(&call.args)?;
        let spec = args.remove(0);
        let Value::Text(text) = spec.value else {
            return Err(self.expected("a string such as \"ik,kj->ij\"", &spec));
        };
        let (terms, output) = parse_einsum(text).map_err(|message| self.report(spec.site, message))?;
        if terms.len() != args.len() {
            return Err(self.report(
                spec.site,
                format!(
                    "this describes {}, but `einsum` is given {}",
                    counted(terms.len(), "operand"),
                    args.len()
                ),
            ));
        }
        let operands = all(args.iter().map(|arg| Ok((self.array(arg)?, arg.site))))?;
        operands.iter().try_for_each(|&operand| self.same_type([operands[0], operand], "multiply"))?;
        self.expect_domain(operands[0].0.ty, Domain::Number, "einsum", call.site)?;

        // The broadcast axes have the first labels, and then come the letters.
        let mut sizes = self.ellipsis_shape(&terms, &operands)?;
        let batch = sizes.len();
        let mut letters: Vec<(char, NodeId)> = Vec::new();
        let mut labels = Vec::new();
        for (term, &(array, site)) in terms.iter().zip(&operands) {
            let shape = self.shape(array).to_vec();
            let mut own = Vec::new();
            for &letter in term {
                if letter == ELLIPSIS {
                    own.extend(batch + term.len() - 1 - shape.len()..batch);
                    continue;
                }
                let position = letters.iter().position(|known| known.0 == letter).unwrap_or_else(|| {
                    letters.push((letter, array.node));
                    sizes.push(shape[own.len()].clone());
                    letters.len() - 1
                });
                self.same_extent(
                    letter,
                    [(letters[position].1, &sizes[batch + position]), (array.node, &shape[own.len()])],
                    site,
                )?;
                own.push(batch + position);
            }
            labels.push(own);
        }
        let label = |letter: &char| match letters.iter().position(|known| known.0 == *letter) {
            Some(position) => batch + position..batch + position + 1,
            None => 0..batch,
        };
        let result: Vec<usize> = output.iter().flat_map(label).collect();
        self.limit_rank(result.len(), spec.site)?;
        self.note_product(operands[0].0.ty);
        let factors: Vec<Array> = operands.iter().map(|operand| operand.0).collect();
        let contraction = Contraction { sizes, operands: labels, result };
        Ok(self
            .total(&factors, &|builder, nodes| {
                builder.composite(Composite::Contract(contraction.clone()), nodes)
            })
            .into())
    }

    /// Checks the rank of each operand, and gives the shape that `...` stands for.
    fn ellipsis_shape(&mut self, terms: &[Vec<char>], operands: &[(Array, Site)]) -> Checked<Vec<Size>> {
        let mut joint = Vec::new();
        for (term, &(array, site)) in terms.iter().zip(operands) {
            let (shape, start) =
                (self.shape(array).to_vec(), term.iter().position(|&letter| letter == ELLIPSIS));
            let named = term.len() - usize::from(start.is_some());
            if shape.len() < named || (start.is_none() && shape.len() > named) {
                let term: String = term.iter().collect();
                return Err(self.report(
                    site,
                    format!(
                        "\"{term}\" names {}, but this is {}",
                        counted(named, "axis"),
                        self.kind_of(&array.into())
                    ),
                ));
            }
            let own = start.map_or(&[][..], |start| &shape[start..start + shape.len() - named]);
            let names =
                ["the axes under `...`".to_owned(), format!("those of {}", self.describe(array.node))];
            let message = format!(
                "the axes under `...` do not broadcast: {} and {}",
                self.builder.show_shape(&joint),
                self.builder.show_shape(own)
            );
            joint = self.join(&joint, own, "broadcast", &names).map_err(|_| self.misfit(site, message))?;
        }
        Ok(joint)
    }

    fn same_extent(
        &mut self,
        letter: char,
        [(first, a), (second, b)]: [(NodeId, &Size); 2],
        site: Site,
    ) -> Checked<()> {
        let (first, second) = (self.describe(first), self.describe(second));
        let message =
            |a: &str, b: &str| format!("index `{letter}` runs over {a} in {first} but over {b} in {second}");
        if self.builder.agree(a, b, |_| message("{0}", "{1}")) {
            return Ok(());
        }
        Err(self.misfit(site, message(&self.builder.show(a), &self.builder.show(b))))
    }
}
