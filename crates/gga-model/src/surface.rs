//! The regressions' functions, with fixed coefficients.

use std::sync::Arc;

use crate::basis::Cell;
use crate::interaction::Kernel;

/// One regression's function.
#[derive(Debug, Clone, Default)]
pub(crate) struct Surface {
    pub intercept: f32,
    /// For each parameter, padded as [`Cell::interpolate`] needs.
    pub main_effects: Vec<Vec<f32>>,
    pub interaction: Option<(Arc<Kernel>, Vec<f32>)>,
    pub configuration_effects: Vec<f32>,
    pub instance_effects: Vec<f32>,
}

impl Surface {
    /// The value on an average instance, without a configuration effect.
    pub fn evaluate(&self, cells: &[Cell]) -> f32 {
        let effects = cells.iter().zip(&self.main_effects).map(|(cell, it)| cell.interpolate(it));
        let interaction = self.interaction.as_ref().map(|(kernel, it)| kernel.evaluate(cells, it));
        self.intercept + effects.sum::<f32>() + interaction.unwrap_or(0.0)
    }

    /// The summands of the value that depend on `parameter`.
    #[inline]
    pub fn evaluate_terms_of(&self, parameter: usize, cells: &[Cell]) -> f32 {
        let interaction = self.interaction.as_ref().filter(|it| it.0.depends_on(parameter));
        cells[parameter].interpolate(&self.main_effects[parameter])
            + interaction.map_or(0.0, |(kernel, coefficients)| kernel.evaluate(cells, coefficients))
    }

    fn blend(&mut self, other: &Self, rate: f32) {
        let blend = |own: &mut [f32], other: &[f32]| {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += rate * (other - *own));
        };
        self.intercept += rate * (other.intercept - self.intercept);
        self.main_effects.iter_mut().zip(&other.main_effects).for_each(|(a, b)| blend(a, b));
        self.interaction
            .iter_mut()
            .zip(&other.interaction)
            .for_each(|(a, b)| blend(&mut a.1, &b.1));
        blend(&mut self.configuration_effects, &other.configuration_effects);
        blend(&mut self.instance_effects, &other.instance_effects);
    }
}

/// One posterior sample of all regressions, or their mean.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    pub cost: Surface,
    pub risk: Surface,
    /// Present once a run has failed.
    pub crash: Option<Surface>,
}

impl Sample {
    /// Moves toward `other`, which is from the same fit, by the fraction `rate`.
    pub fn blend(&mut self, other: &Self, rate: f32) {
        self.cost.blend(&other.cost, rate);
        self.risk.blend(&other.risk, rate);
        self.crash.iter_mut().zip(&other.crash).for_each(|(own, other)| own.blend(other, rate));
    }

    /// Frees the configuration and instance effects, so that the rest is cheap to clone.
    pub fn clear_random_effects(&mut self) {
        for surface in [&mut self.cost, &mut self.risk].into_iter().chain(&mut self.crash) {
            (surface.configuration_effects, surface.instance_effects) = Default::default();
        }
    }

    /// The cost and risk latents on an average instance. `index` is the configuration's in the
    /// dataset, if its own effects are to be included.
    pub fn get_latents(&self, cells: &[Cell], index: Option<usize>) -> [f64; 2] {
        [&self.cost, &self.risk].map(|surface| {
            let own_effect = index.map_or(0.0, |index| surface.configuration_effects[index]);
            f64::from(surface.evaluate(cells) + own_effect)
        })
    }
}
