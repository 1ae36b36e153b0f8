"""Tests of groups, and the tables that interpret a fit."""
